package features

import (
	"cmp"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"colieeflow/nodes/internal/bm25"
)

// A contest holds a score for each proposition of a query and each candidate,
// as contest[proposition][candidate].
type contest [][]float64

func newContest(propositions, candidates int) contest {
	return slices.Collect(slices.Chunk(make([]float64, propositions*candidates), candidates))
}

// best returns each candidate's highest score.
func (c contest) best() []float64 {
	best := slices.Clone(c[0])
	for _, scores := range c[1:] {
		for d, score := range scores {
			best[d] = max(best[d], score)
		}
	}
	return best
}

// standardise turns each proposition's scores into z-scores.
func (c contest) standardise() {
	for _, scores := range c {
		bm25.Standardise(scores)
	}
}

// consensus standardises the contests, in place, and returns their mean.
func consensus(contests ...contest) contest {
	mean := newContest(len(contests[0]), len(contests[0][0]))
	for _, c := range contests {
		c.standardise()
		for p := range mean {
			floats.AddScaled(mean[p], 1/float64(len(contests)), c[p])
		}
	}
	return mean
}

// standing returns, for each candidate, its widest lead over the best of the
// others, which is negative unless it wins a proposition, and the sum of its
// reciprocal ranks. Only the first ranks count, and ties take the last.
func (c contest) standing() (lead, votes []float64) {
	const counted = 20
	lead, votes = slices.Repeat([]float64{math.Inf(-1)}, len(c[0])), make([]float64, len(c[0]))
	for _, scores := range c {
		top := make([]float64, 0, counted+2)
		for _, score := range scores {
			if len(top) <= counted || score > top[counted] {
				at, _ := slices.BinarySearchFunc(top, score, func(a, b float64) int { return cmp.Compare(b, a) })
				top = slices.Insert(top, at, score)
				top = top[:min(len(top), counted+1)]
			}
		}
		for d, score := range scores {
			rival := top[0]
			if score == rival {
				rival = top[min(1, len(top)-1)]
			}
			lead[d] = max(lead[d], score-rival)
			if rank := 0; len(top) <= counted || score > top[counted] {
				for rank < len(top) && top[rank] >= score {
					rank++
				}
				votes[d] += 1 / float64(rank)
			}
		}
	}
	return lead, votes
}
