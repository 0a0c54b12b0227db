package features

import (
	"context"
	"errors"
	"fmt"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/text/width"

	"colieeflow/nodes/internal/lex"
	"colieeflow/nodes/internal/par"
	"colieeflow/nodes/ir"
)

// Entailment makes one row for each statement, of surface signs that its
// articles do or do not entail it, in English or Japanese. The group overlap has
// how much of the statement they hold and whether it has a number that they
// lack. The group wording has negations, concessions, absolutes and exceptions
// in the statement and in the articles' closest sentence, and where the two
// differ. The group words has the statement's own terms, hashed.
type Entailment struct {
	Queries ir.Docs `in:"queries"`
	// Context holds the articles that come with each statement, under its id.
	Context *ir.Docs `in:"context,optional"`
	// Ranking names each statement's articles in place of context, and docs holds their texts.
	Ranking *ir.Ranking `in:"ranking,optional"`
	Docs    *ir.Docs    `in:"docs,optional"`

	// Buckets is the number of columns in the group words.
	Buckets int `param:"buckets" min:"0" max:"4096"`
}

// Check implements engine.Checker.
func (n Entailment) Check() error {
	if (n.Ranking == nil) != (n.Docs == nil) || (n.Ranking == nil) == (n.Context == nil) {
		return errors.New("the articles come either from context, or from ranking and docs")
	}
	return nil
}

var (
	wordings = []struct {
		name    string
		pattern *regexp.Regexp
	}{
		{"negation", regexp.MustCompile(`\b(?:not|no|never|cannot|neither)\b|ない|なく|ません|せず|得ず`)},
		{"duty", regexp.MustCompile(`\b(?:must|shall|required)\b|なければならない|必要がある`)},
		{"permission", regexp.MustCompile(`\b(?:may|can|entitled)\b|できる|可能`)},
		{"concession", regexp.MustCompile(`\b(?:even|regardless|notwithstanding)\b|ても|でも|かかわらず`)},
		{"absolute", regexp.MustCompile(`\b(?:only|always|all|solely)\b|のみ|常に|一切|必ず|すべて|全て`)},
		{"exception", regexp.MustCompile(`\b(?:unless|except|however)\b|ただし|を除|この限り`)},
	}
	quantity = regexp.MustCompile(`[0-9]+|\b(?:one|two|three|four|five|six|seven|eight|nine|ten|twenty|thirty)\b|[一二三四五六七八九十百]+[年箇月日週分]`)
)

// Run implements engine.Node.
func (n Entailment) Run(ctx context.Context) (ir.Features, error) {
	if n.Ranking != nil {
		if err := n.Ranking.CoveredBy(n.Queries, *n.Docs); err != nil {
			return ir.Features{}, err
		}
	}
	names := named("overlap", "articles", "sentence", "pairs", "new_number")
	for _, w := range wordings {
		names = append(names, named("wording", w.name, w.name+"_in_article", w.name+"_differs")...)
	}
	cues := len(names)
	for i := range n.Buckets {
		names = append(names, "words.h"+strconv.Itoa(i))
	}
	ids, _ := n.Queries.Texts()
	out := ir.Features{Names: names, Blocks: make([]ir.Block, len(ids))}
	return out, par.With(ctx, len(ids), statuteTerms.Scanner, func(s *lex.Scanner, q int) error {
		articles := n.articles(ids[q])
		if articles == "" {
			return fmt.Errorf("query %s has no article", ids[q])
		}
		statement, row := n.Queries.Whole(ids[q]), make([]float32, len(names))
		setRow(row, entailmentCues(s, statement, articles)...)
		if terms := termsOf(s, statement); n.Buckets > 0 {
			for _, term := range terms {
				// Every term is odd, so its lowest bit would leave half the buckets empty.
				row[cues+int(term>>1%uint64(n.Buckets))] += float32(1 / math.Sqrt(float64(len(terms))))
			}
		}
		out.Blocks[q] = ir.Block{Query: ids[q], Docs: []string{""}, X: row}
		return nil
	})
}

// articles returns the text of a query's articles, or "".
func (n Entailment) articles(query string) string {
	if n.Context != nil {
		return n.Context.Whole(query)
	}
	list, _ := n.Ranking.Find(query)
	texts := make([]string, len(list.Hits))
	for i, hit := range list.Hits {
		texts[i] = n.Docs.Whole(hit.ID)
	}
	return strings.Join(texts, "\n")
}

func entailmentCues(s *lex.Scanner, statement, articles string) []float64 {
	statement, articles = strings.ToLower(width.Fold.String(statement)), strings.ToLower(width.Fold.String(articles))
	held := func(terms, in []uint64) float64 {
		shared := 0.0
		for _, term := range terms {
			_, ok := slices.BinarySearch(in, term)
			shared += flag(ok)
		}
		return ratio(shared, float64(len(terms)))
	}
	pairsOf := func(text string) []uint64 { return sortedSet(lex.AppendNgrams(nil, s.Words(text), 2)) }
	terms, closest, best := termsOf(s, statement), "", 0.0
	for _, clause := range clausesOf(articles) {
		if share := held(terms, termsOf(s, clause)); share > best {
			closest, best = clause, share
		}
	}
	given := quantity.FindAllString(articles, -1)
	newNumber := slices.ContainsFunc(quantity.FindAllString(statement, -1), func(q string) bool { return !slices.Contains(given, q) })
	cues := []float64{held(terms, termsOf(s, articles)), best, held(pairsOf(statement), pairsOf(articles)), flag(newNumber)}
	for _, w := range wordings {
		here, there := w.pattern.MatchString(statement), w.pattern.MatchString(closest)
		cues = append(cues, flag(here), flag(there), flag(here != there))
	}
	return cues
}
