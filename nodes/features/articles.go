package features

import (
	"context"
	"math"
	"slices"
	"strings"

	"colieeflow/nodes/internal/bm25"
	"colieeflow/nodes/internal/lex"
	"colieeflow/nodes/internal/statute"
	"colieeflow/nodes/ir"
)

// Articles describes each candidate article of a statement, for choosing those
// that are needed. The group cover has the share of the statement's terms,
// weighted by IDF, that the article and its best sentence hold, and the share of
// the caption's terms that the statement holds. The group novelty has the share
// of the statement that no better-ranked article holds, and the article's
// likeness to the best-ranked other one. The group links says whether it cites
// that one, is cited by it or stands next to it, and whether the statement names it.
type Articles struct {
	// Ranking gives the rows, and its order says which articles are better.
	Ranking ir.Ranking `in:"ranking"`
	Queries ir.Docs    `in:"queries"`
	// Docs is the code, with article numbers as ids.
	Docs ir.Docs `in:"docs"`
}

// statuteTerms gives English stems and Japanese character bigrams.
var statuteTerms = lex.Options{Ngrams: []int{1}, Stem: true, Stop: true}

// A termSet holds distinct terms in order.
type termSet []uint64

func termsOf(s *lex.Scanner, text string) termSet {
	terms := slices.Clone(s.Terms(text))
	slices.Sort(terms)
	return slices.Compact(terms)
}

// split returns the terms that are in other, and the rest.
func (t termSet) split(other termSet) (shared, rest termSet) {
	for _, term := range t {
		if _, ok := slices.BinarySearch(other, term); ok {
			shared = append(shared, term)
		} else {
			rest = append(rest, term)
		}
	}
	return shared, rest
}

// clausesOf cuts a statute's text at the ends of lines, sentences and provisos.
func clausesOf(text string) []string {
	return strings.FieldsFunc(strings.ReplaceAll(text, ". ", "\n"), func(r rune) bool { return r == '\n' || r == '。' || r == ';' })
}

type articleTerms struct {
	all, caption termSet
	clauses      []termSet
}

// An indexedCode holds each article's terms, in the order of its links.
type indexedCode struct {
	statute.Links
	articles []articleTerms
	df       lex.Table[int]
}

func indexCode(docs ir.Docs) *indexedCode {
	code, s := &indexedCode{Links: statute.NewLinks(docs)}, statuteTerms.Scanner()
	for _, id := range code.IDs {
		text := docs.Whole(id)
		a := articleTerms{all: termsOf(s, text), caption: termsOf(s, docs.Pieces(id)[0].Meta["caption"])}
		for _, clause := range clausesOf(text) {
			a.clauses = append(a.clauses, termsOf(s, clause))
		}
		for _, term := range a.all {
			df, _ := code.df.Add(term)
			*df++
		}
		code.articles = append(code.articles, a)
	}
	return code
}

// weight sums the terms' IDF. A term that no article has tells none apart.
func (c *indexedCode) weight(terms termSet) (sum float64) {
	for _, term := range terms {
		if df, ok := c.df.Get(term); ok {
			sum += float64(bm25.IDF(df, len(c.articles)))
		}
	}
	return sum
}

// share returns how much of the weight of terms lies in other.
func (c *indexedCode) share(terms, other termSet) float64 {
	shared, _ := terms.split(other)
	return ratio(c.weight(shared), c.weight(terms))
}

// Run implements engine.Node.
func (n Articles) Run(ctx context.Context) (ir.Features, error) {
	if err := n.Ranking.CoveredBy(n.Queries, n.Docs); err != nil {
		return ir.Features{}, err
	}
	code := indexCode(n.Docs)
	names := slices.Concat(named("cover", "article", "sentence", "caption"), named("novelty", "gain", "likeness"), named("links", "cites", "cited", "next_to", "named"))
	return pairTable(ctx, n.Ranking, names, statuteTerms.Scanner, func(s *lex.Scanner, b ir.Block) error {
		text := n.Queries.Whole(b.Query)
		places := make([]int, len(b.Docs))
		for i, id := range b.Docs {
			places[i], _ = code.Place(id)
		}
		statement, mentioned := termsOf(s, text), code.Mentioned(text, -1)
		total, open := code.weight(statement), statement
		for i, place := range places {
			rival := places[0]
			if i == 0 {
				rival = places[min(1, len(places)-1)]
			}
			a := code.articles[place]
			shared, _ := statement.split(a.all)
			sentence := 0.0
			for _, clause := range a.clauses {
				inClause, _ := shared.split(clause)
				sentence = max(sentence, code.weight(inClause))
			}
			var gained termSet
			gained, open = open.split(a.all)
			setRow(b.Row(i), ratio(code.weight(shared), total), ratio(sentence, total), code.share(a.caption, statement),
				math.Sqrt(ratio(code.weight(gained), total)), code.share(a.all, code.articles[rival].all),
				flag(slices.Contains(code.Cites[place], rival)), flag(slices.Contains(code.Cites[rival], place)),
				flag(place-rival == 1 || rival-place == 1), flag(slices.Contains(mentioned, place)))
		}
		return nil
	})
}

// wholeText puts a text's pieces together.
func wholeText(pieces []ir.Doc) string { return ir.Docs{Items: pieces}.Whole(pieces[0].ID) }
