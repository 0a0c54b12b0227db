package fuse

import (
	"context"
	"math"

	"colieeflow/nodes/ir"
)

// Sum scores each document by the weighted sum of its scores. A document that
// a ranking lacks never beats one that it has: it counts as 0, or as the query's
// lowest score if that is negative, and as 1 less where that would tie with the best.
type Sum struct {
	Members

	// Normalise rescales each query's scores in each ranking before they are
	// added: none; minmax, from 0 to 1; or zscore, to mean 0 and deviation 1.
	Normalise string `param:"normalise" enum:"none,minmax,zscore"`
}

// Run implements engine.Node.
func (n Sum) Run(ctx context.Context) (ir.Ranking, error) { return n.combine(ctx, n.values) }

func (n Sum) values(hits []ir.Hit) (values []float64, absent float64) {
	shift, scale := 0.0, 1.0
	best, worst := hits[0].Score, hits[len(hits)-1].Score
	switch {
	case n.Normalise == "minmax" && best > worst:
		shift, scale = worst, best-worst
	case n.Normalise == "zscore" && best > worst:
		shift, scale = meanAndDeviation(hits)
	}
	values = make([]float64, len(hits))
	for i, h := range hits {
		switch {
		case n.Normalise == "minmax" && best == worst:
			values[i] = 1
		case n.Normalise == "zscore" && best == worst:
			values[i] = 0
		default:
			values[i] = (h.Score - shift) / scale
		}
	}
	if absent = min(0, values[len(values)-1]); absent == values[0] {
		absent--
	}
	return values, absent
}

func meanAndDeviation(hits []ir.Hit) (mean, deviation float64) {
	for _, h := range hits {
		mean += h.Score
	}
	mean /= float64(len(hits))
	// Dividing by the spread keeps the squares of tiny probabilities above 0.
	spread := hits[0].Score - hits[len(hits)-1].Score
	var squares float64
	for _, h := range hits {
		d := (h.Score - mean) / spread
		squares += float64(d * d)
	}
	return mean, spread * math.Sqrt(squares/float64(len(hits)))
}
