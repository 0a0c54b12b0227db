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

// termsOf returns a text's distinct terms, sorted.
func termsOf(s *lex.Scanner, text string) []uint64 { return sortedSet(slices.Clone(s.Terms(text))) }

func sortedSet(terms []uint64) []uint64 {
	slices.Sort(terms)
	return slices.Compact(terms)
}

// clausesOf cuts a statute's text at the ends of lines, sentences and provisos.
func clausesOf(text string) []string {
	return strings.FieldsFunc(strings.ReplaceAll(text, ". ", "\n"), func(r rune) bool { return r == '\n' || r == '。' || r == ';' })
}

// articleTerms holds the numbers of an article's distinct terms.
type articleTerms struct {
	all, caption []uint32
	clauses      [][]uint32
}

// An indexedCode holds each article's terms, in the order of its links.
type indexedCode struct {
	statute.Links
	articles []articleTerms
	vocab    lex.Vocab
	idf      termWeights
}

// termWeights holds a weight for each term of the code. It stands for a set of
// terms when those outside the set weigh 0.
type termWeights []float64

func (w termWeights) sum(terms []uint32) (sum float64) {
	for _, term := range terms {
		sum += w[term]
	}
	return sum
}

func (w termWeights) add(terms []uint32, from termWeights) {
	for _, term := range terms {
		w[term] = from[term]
	}
}

func (w termWeights) remove(terms []uint32) {
	for _, term := range terms {
		w[term] = 0
	}
}

func indexCode(docs ir.Docs) *indexedCode {
	code, s := &indexedCode{Links: statute.NewLinks(docs)}, statuteTerms.Scanner()
	numbered := func(text string) (ids []uint32) {
		for _, term := range termsOf(s, text) {
			ids = append(ids, code.vocab.Add(term))
		}
		return ids
	}
	for _, id := range code.IDs {
		text := docs.Whole(id)
		a := articleTerms{all: numbered(text), caption: numbered(docs.Pieces(id)[0].Meta["caption"])}
		for _, clause := range clausesOf(text) {
			a.clauses = append(a.clauses, numbered(clause))
		}
		code.articles = append(code.articles, a)
	}
	df := make([]int, code.vocab.Len())
	for _, a := range code.articles {
		for _, term := range a.all {
			df[term]++
		}
	}
	for _, n := range df {
		code.idf = append(code.idf, float64(bm25.IDF(n, len(code.articles))))
	}
	return code
}

// articleScratch holds three sets of terms, which are empty between queries: the
// statement's, those of them that no article has covered yet, and the rival's.
type articleScratch struct {
	*lex.Scanner
	statement, open, rival termWeights
}

// Run implements engine.Node.
func (n Articles) Run(ctx context.Context) (ir.Features, error) {
	if err := n.Ranking.CoveredBy(n.Queries, n.Docs); err != nil {
		return ir.Features{}, err
	}
	code := indexCode(n.Docs)
	names := slices.Concat(named("cover", "article", "sentence", "caption"), named("novelty", "gain", "likeness"), named("links", "cites", "cited", "next_to", "named"))
	return pairTable(ctx, n.Ranking, names, func() articleScratch {
		return articleScratch{statuteTerms.Scanner(), make(termWeights, len(code.idf)), make(termWeights, len(code.idf)), make(termWeights, len(code.idf))}
	}, func(s articleScratch, b ir.Block) error {
		code.fill(s, n.Queries.Whole(b.Query), b)
		return nil
	})
}

func (c *indexedCode) fill(s articleScratch, statement string, b ir.Block) {
	var terms []uint32
	for _, term := range termsOf(s.Scanner, statement) {
		// A term that no article has tells none apart.
		if id, ok := c.vocab.Find(term); ok {
			terms = append(terms, id)
		}
	}
	mentioned := c.Mentioned(statement, -1)
	s.statement.add(terms, c.idf)
	s.open.add(terms, c.idf)
	total := c.idf.sum(terms)
	// The best article's rival is the second, and every other's is the best.
	rival, _ := c.Place(b.Docs[min(1, len(b.Docs)-1)])
	s.rival.add(c.articles[rival].all, c.idf)
	for i, id := range b.Docs {
		place, _ := c.Place(id)
		a, sentence := c.articles[place], 0.0
		for _, clause := range a.clauses {
			sentence = max(sentence, s.statement.sum(clause))
		}
		setRow(b.Row(i), ratio(s.statement.sum(a.all), total), ratio(sentence, total), ratio(s.statement.sum(a.caption), c.idf.sum(a.caption)),
			math.Sqrt(ratio(s.open.sum(a.all), total)), ratio(s.rival.sum(a.all), c.idf.sum(a.all)),
			flag(slices.Contains(c.Cites[place], rival)), flag(slices.Contains(c.Cites[rival], place)),
			flag(place-rival == 1 || rival-place == 1), flag(slices.Contains(mentioned, place)))
		s.open.remove(a.all)
		if i == 0 {
			s.rival.remove(c.articles[rival].all)
			rival = place
			s.rival.add(a.all, c.idf)
		}
	}
	s.statement.remove(terms)
	s.open.remove(terms)
	s.rival.remove(c.articles[rival].all)
}

// wholeText puts a text's pieces together.
func wholeText(pieces []ir.Doc) string { return ir.Docs{Items: pieces}.Whole(pieces[0].ID) }
