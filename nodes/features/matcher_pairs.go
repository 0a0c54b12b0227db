package features

import (
	"math"

	"colieeflow/nodes/internal/bm25"
	"colieeflow/nodes/internal/lex"
)

// pairSums holds a proposition's scores by pairs: BM25, share, and the share of the
// dozen or so words around the marker.
type pairSums struct{ bm25, share, near float32 }

// A credit is what a pair adds to one proposition's sums. Most pairs have one.
type credit struct {
	proposition int32
	pairSums
}

// credits lists those of pair t from starts[t] to starts[t+1].
type credits struct {
	starts []int32
	all    []credit
}

func (c *credits) of(pair uint32) []credit { return c.all[c.starts[pair]:c.starts[pair+1]] }

// newCredits weighs each pair by how few of the bags hold it.
func newCredits(pairs []term, bags [][]lex.Count) *credits {
	holders, c := make([]int, len(pairs)), &credits{starts: []int32{0}}
	for _, bag := range bags {
		for _, count := range bag {
			holders[count.ID]++
		}
	}
	for i, t := range pairs {
		rarity, share := bm25.IDF(holders[i], len(bags)), (4+t.idf)/float32(math.Sqrt(float64(max(holders[i], 1))))
		for _, u := range t.uses {
			w := u.weight
			c.all = append(c.all, credit{u.proposition, pairSums{w * rarity, w * share, w * w * w * w * w * share}})
		}
		c.starts = append(c.starts, int32(len(c.all)))
	}
	return c
}

// sum sets each proposition's sums for a bag of pairs.
func (c *credits) sum(sums []pairSums, bag []lex.Count, norm float32) {
	clear(sums)
	for _, count := range bag {
		tf := saturated(count.N, norm)
		for _, credit := range c.of(count.ID) {
			to := &sums[credit.proposition]
			*to = pairSums{to.bm25 + tf*credit.bm25, to.share + tf*credit.share, to.near + tf*credit.near}
		}
	}
}

func (m *matcher) scorePairs(candidates []candidate, by *[ways]contest) {
	counter, bags := lex.NewCounter(len(m.pairs.all)), make([][]lex.Count, len(candidates))
	for d, c := range candidates {
		bags[d] = counter.Count(m.pairs.whole(c))
	}
	credits, n := newCredits(m.pairs.all, bags), len(m.sizes)
	most, passage, best := make([]float32, n), make([]float32, n), make([]float32, n)
	for _, credit := range credits.all {
		most[credit.proposition] += credit.bm25
	}
	whole, opening := make([]pairSums, n), make([]pairSums, n)
	for d, c := range candidates {
		credits.sum(whole, bags[d], c.norm)
		credits.sum(opening, counter.Count(m.pairs.opening(c)), matchK1)
		clear(best)
		for pairs := range m.pairs.passages(c) {
			clear(passage)
			for _, pair := range pairs {
				for _, credit := range credits.of(pair) {
					passage[credit.proposition] += credit.bm25
					raise(&best[credit.proposition], passage[credit.proposition])
				}
			}
		}
		for p, sums := range whole {
			by[byPairs][p][d], by[byShare][p][d], by[byNear][p][d] = float64(sums.bm25), float64(sums.share), float64(sums.near)
			by[byPairsMet][p][d], by[byOpeningPairs][p][d], by[byPassagePairs][p][d] = met(sums.bm25, most[p]), float64(opening[p].bm25), float64(best[p])
		}
	}
}
