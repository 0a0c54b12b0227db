package features

import (
	"context"
	"fmt"
	"math"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"colieeflow/nodes/internal/bm25"
	"colieeflow/nodes/internal/lex"
	"colieeflow/nodes/ir"
)

// Paragraphs describes each paragraph of one text against a short query. The
// group coverage has the share of the query's stems that the paragraph holds,
// weighted by their rarity in this text, and the longest run of words in common.
// The group neighbours has the coverage of the paragraphs around it, and layout
// its length and place, and whether it opens or continues a list.
type Paragraphs struct {
	// Ranking holds all of each query's paragraphs in reading order, from retrieve.own.
	Ranking ir.Ranking `in:"ranking"`
	Queries ir.Docs    `in:"queries"`
	Docs    ir.Docs    `in:"docs"`
}

// Run implements engine.Node.
func (n Paragraphs) Run(ctx context.Context) (ir.Features, error) {
	names := slices.Concat(
		named("coverage", "rare", "rare_of_best", "rare_z", "plain", "of_paragraph", "longest_run"),
		named("neighbours", "before", "after", "two_before"),
		named("layout", "log_words", "position", "opens_list", "list_item"),
	)
	return pairTable(ctx, n.Ranking, names, lex.Options{Stem: true, Stop: true}.Scanner, func(s *lex.Scanner, b ir.Block) error {
		query := n.Queries.Pieces(b.Query)
		if len(query) != 1 {
			return fmt.Errorf("queries needs query %s in one piece, and has it in %d", b.Query, len(query))
		}
		words := slices.Clone(s.Words(query[0].Text))
		terms := slices.Compact(slices.Sorted(slices.Values(words)))
		found, texts, df := make([]paragraphMatch, len(b.Docs)), make([]string, len(b.Docs)), make([]int, len(terms))
		for i, id := range b.Docs {
			doc := n.Docs.Pieces(id)
			if len(doc) != 1 {
				return fmt.Errorf("docs needs %s in one piece, and has it in %d", id, len(doc))
			}
			texts[i], found[i] = doc[0].Text, matchParagraph(words, terms, s.Words(doc[0].Text))
			for _, t := range found[i].terms {
				df[t]++
			}
		}
		weights, total := make([]float64, len(terms)), 0.0
		for t := range terms {
			idf := float64(bm25.IDF(df[t], len(b.Docs)))
			weights[t] = idf * idf
			total += weights[t]
		}
		rare := make([]float64, len(b.Docs))
		for i, m := range found {
			for _, t := range m.terms {
				rare[i] += weights[t] / total
			}
		}
		best, z := slices.Max(rare), slices.Clone(rare)
		bm25.Standardise(z)
		ofBest := func(i int) float64 {
			if i < 0 || i >= len(rare) {
				return 0
			}
			return ratio(rare[i], best)
		}
		for i, m := range found {
			first, _ := utf8.DecodeRuneInString(texts[i])
			setRow(b.Row(i),
				rare[i], ofBest(i), z[i], ratio(float64(len(m.terms)), float64(len(terms))), ratio(float64(len(m.terms)), float64(m.words)), math.Log1p(float64(m.run)),
				ofBest(i-1), ofBest(i+1), ofBest(i-2),
				math.Log1p(float64(m.words)), float64(i)/float64(len(found)), flag(strings.HasSuffix(texts[i], ":")), flag(first == '(' || unicode.IsLower(first)))
		}
		return nil
	})
}

// A paragraphMatch is what a paragraph of so many words shares with a query.
type paragraphMatch struct {
	words, run int
	// terms holds positions among the query's distinct terms.
	terms []int
}

func matchParagraph(query, terms, words []uint64) paragraphMatch {
	m := paragraphMatch{words: len(words)}
	// runs[j] is the length of the common run that ends at query[j-1] and at the last word read.
	runs := make([]int, len(query)+1)
	for _, word := range words {
		t, shared := slices.BinarySearch(terms, word)
		if !shared {
			clear(runs)
			continue
		}
		m.terms = append(m.terms, t)
		for j, w := range slices.Backward(query) {
			if runs[j+1] = 0; w == word {
				runs[j+1] = runs[j] + 1
				m.run = max(m.run, runs[j+1])
			}
		}
	}
	slices.Sort(m.terms)
	m.terms = slices.Compact(m.terms)
	return m
}
