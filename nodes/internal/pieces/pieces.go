// Package pieces picks which pieces of a long query and a long document a model should read together.
package pieces

import (
	"cmp"
	"math"
	"slices"

	"colieeflow/nodes/internal/lex"
	"colieeflow/nodes/ir"
)

// A Pair is the position of a query's piece and of a document's.
type Pair struct{ Query, Doc int }

// A Matcher compares documents with one query at a time. It serves one goroutine.
type Matcher struct {
	scanner *lex.Scanner
	query   []ir.Doc
	holders map[uint64][]int // the query's pieces that have each term; made on first need
	sizes   []int
}

// NewMatcher returns a Matcher that has no query yet.
func NewMatcher() *Matcher {
	return &Matcher{scanner: lex.Options{Ngrams: []int{1, 2}, Stem: true, Stop: true}.Scanner()}
}

// SetQuery gives the pieces of the query.
func (m *Matcher) SetQuery(query []ir.Doc) { m.query, m.holders = query, nil }

// Best returns the n pairs whose sets of words and word pairs have the highest
// cosine, or every pair when n is 0. The choice depends on the two texts alone,
// so a change elsewhere in the collection asks no model again.
func (m *Matcher) Best(doc []ir.Doc, n int) []Pair {
	pairs := make([]Pair, 0, len(m.query)*len(doc))
	for q := range m.query {
		for d := range doc {
			pairs = append(pairs, Pair{q, d})
		}
	}
	if n == 0 || n >= len(pairs) {
		return pairs
	}
	m.index()
	cosines := make([][]float64, len(doc))
	for d, piece := range doc {
		cosines[d] = m.cosines(piece.Text)
	}
	slices.SortStableFunc(pairs, func(a, b Pair) int { return cmp.Compare(cosines[b.Doc][b.Query], cosines[a.Doc][a.Query]) })
	return slices.Clone(pairs[:n])
}

func (m *Matcher) index() {
	if m.holders != nil {
		return
	}
	m.holders, m.sizes = map[uint64][]int{}, make([]int, len(m.query))
	for q, piece := range m.query {
		terms := m.distinct(piece.Text)
		m.sizes[q] = len(terms)
		for _, term := range terms {
			m.holders[term] = append(m.holders[term], q)
		}
	}
}

func (m *Matcher) cosines(text string) []float64 {
	cosines, terms := make([]float64, len(m.query)), m.distinct(text)
	for _, term := range terms {
		for _, q := range m.holders[term] {
			cosines[q]++
		}
	}
	for q, size := range m.sizes {
		cosines[q] /= math.Sqrt(float64(max(1, size*len(terms))))
	}
	return cosines
}

func (m *Matcher) distinct(text string) []uint64 {
	terms := m.scanner.Terms(text)
	slices.Sort(terms)
	return slices.Compact(terms)
}
