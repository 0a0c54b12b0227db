package features

import (
	"slices"

	"colieeflow/nodes/internal/lex"
	"colieeflow/nodes/internal/mat"
)

// A common word is in many propositions, so words are scored for a band of them at
// once, in vector registers. A word's strip holds its weight in each proposition of
// the band, and then 1 for each that has it.
const band = len(mat.Strip{}) / 2

// wordScorer is the space that scoreWords keeps between queries.
type wordScorer struct {
	strips         []mat.Strip
	which, closing []uint32
	weights        []float32
}

func (m *matcher) scoreWords(candidates []candidate, by *[ways]contest) {
	words := m.words.all
	counter, ones, next := lex.NewCounter(len(words)), slices.Repeat([]float32{1}, len(words)), make([]int, len(words))
	m.strips = slices.Grow(m.strips[:0], len(words))[:len(words)]
	for first := 0; first < len(m.sizes); first += band {
		var most [band]float32
		clear(m.strips)
		for w, t := range words {
			for ; next[w] < len(t.uses) && int(t.uses[next[w]].proposition) < first+band; next[w]++ {
				u := t.uses[next[w]]
				lane, weight := int(u.proposition)-first, u.weight*t.idf
				m.strips[w][lane], m.strips[w][band+lane], most[lane] = weight, 1, most[lane]+weight
			}
		}
		for d, c := range candidates {
			m.closing = appendTerms(m.closing[:0], c.words[max(len(c.words)-2*m.half, 0):], m.termOf)
			var whole, opening, closing, best mat.Strip
			m.sumWords(&whole, counter.Count(m.words.whole(c)), c.norm)
			m.sumWords(&opening, counter.Count(m.words.opening(c)), matchK1)
			m.sumWords(&closing, counter.Count(m.closing), matchK1)
			for passage := range m.words.passages(c) {
				mat.RaiseToSum(&best, m.strips, passage, ones)
			}
			for lane, size := range m.sizes[first:min(first+band, len(m.sizes))] {
				p, shared := first+lane, float64(best[band+lane])
				by[byWords][p][d], by[byWordsMet][p][d] = float64(whole[lane]), met(whole[lane], most[lane])
				by[byOpeningWords][p][d], by[byClosing][p][d] = float64(opening[lane]), float64(closing[lane])
				by[byPassageWords][p][d], by[byCoverage][p][d] = float64(best[lane]), ratio(shared, float64(size))
				by[byJaccard][p][d] = ratio(shared, float64(size)-shared+float64(min(2*m.half, len(c.words))))
			}
		}
	}
}

// sumWords leaves BM25 in sum, which holds zeros.
func (s *wordScorer) sumWords(sum *mat.Strip, bag []lex.Count, norm float32) {
	s.which, s.weights = s.which[:0], s.weights[:0]
	for _, count := range bag {
		s.which, s.weights = append(s.which, count.ID), append(s.weights, saturated(count.N, norm))
	}
	mat.RaiseToSum(sum, s.strips, s.which, s.weights)
}
