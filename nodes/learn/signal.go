package learn

import (
	"context"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"

	"colieeflow/nodes/internal/loss"
	"colieeflow/nodes/internal/mat"
	"colieeflow/nodes/internal/par"
)

// A Signal is one feature, scaled to give the log-odds of relevance.
type Signal struct {
	Column       int
	Slope, Shift float64
}

func (s Signal) of(row []float32) float64 { return s.Slope*float64(row[s.Column]) + s.Shift }

func (s Signal) scores(x mat.Matrix) []float32 {
	scores := make([]float32, x.Rows)
	for i := range scores {
		scores[i] = float32(s.of(x.Row(i)))
	}
	return scores
}

// bestSignal finds the feature that, up or down, has the highest MAP. Among
// features that rank alike, such as a score and its rank, the least loss wins.
//
// The best of many features owes something to luck. So held scores each query's
// rows by the signal that the other queries choose, as a fair rival to a learner.
func bestSignal(ctx context.Context, p loss.Problem) (best Signal, held []float32, err error) {
	byQuery := make([][]float64, 2*p.X.Cols)
	signed := func(i int) Signal { return Signal{Column: i / 2, Slope: float64(1 - i%2*2)} }
	err = par.For(ctx, len(byQuery), func(i int) error {
		byQuery[i] = precisions(p, signed(i).scores(p.X))
		return nil
	})
	if err != nil {
		return best, nil, err
	}
	totals, signals, losses := make([]float64, len(byQuery)), map[int]Signal{}, map[int]float64{}
	for i := range totals {
		totals[i] = floats.Sum(byQuery[i])
	}
	choose := func(totals []float64) Signal {
		top, chosen := slices.Max(totals), -1
		for i, total := range totals {
			if total < top {
				continue
			}
			if _, ok := signals[i]; !ok {
				signals[i] = calibrate(p, signed(i))
				losses[i] = loss.BCE.Sum(signals[i].scores(p.X), p.Y)
			}
			if chosen < 0 || losses[i] < losses[chosen] {
				chosen = i
			}
		}
		return signals[chosen]
	}
	others := make([]float64, len(totals))
	for q, g := range p.Groups {
		for i := range others {
			others[i] = totals[i] - byQuery[i][q]
		}
		held = append(held, choose(others).scores(p.X.Slice(g.From, g.To))...)
	}
	return choose(totals), held, ctx.Err()
}

// precisions returns each query's average precision among its rows. A relevant
// row stands in the middle of those it ties with, so the order of rows is no help.
func precisions(p loss.Problem, scores []float32) []float64 {
	all := make([]float64, len(p.Groups))
	for q, g := range p.Groups {
		scores, y, relevant := scores[g.From:g.To], p.Y[g.From:g.To], 0.0
		for i, own := range scores {
			if y[i] == 0 {
				continue
			}
			rank, hits := 0.5, 0.5
			for j, other := range scores {
				if other > own {
					rank, hits = rank+1, hits+float64(y[j])
				} else if other == own {
					rank, hits = rank+0.5, hits+float64(y[j])/2
				}
			}
			all[q], relevant = all[q]+hits/rank, relevant+1
		}
		all[q] /= max(relevant, 1)
	}
	return all
}

// calibrate fits a logistic curve to a signal by Newton's method, keeping its direction.
func calibrate(p loss.Problem, s Signal) Signal {
	// A weak prior keeps the curve finite when the signal separates the rows perfectly.
	const prior, leastSlope = 0.1, 0.01
	z := make([]float64, p.X.Rows)
	for i := range z {
		z[i] = s.of(p.X.Row(i))
	}
	centre, spread := stat.PopMeanStdDev(z, nil)
	if spread == 0 {
		spread = 1
	}
	floats.AddConst(-centre, z)
	floats.Scale(1/spread, z)

	slope, shift := leastSlope, 0.0
	for range 100 {
		ga, gb, haa, hab, hbb := prior*slope, prior*shift, prior, 0.0, prior
		for i, z := range z {
			prob := loss.Sigmoid(slope*z + shift)
			g, h := prob-float64(p.Y[i]), prob*(1-prob)
			ga, gb, haa, hab, hbb = ga+g*z, gb+g, haa+h*z*z, hab+h*z, hbb+h
		}
		det := haa*hbb - hab*hab
		da, db := (hbb*ga-hab*gb)/det, (haa*gb-hab*ga)/det
		if slope == leastSlope && da > 0 {
			da, db = 0, gb/hbb
		}
		// Full steps can overshoot on a feature with a long tail.
		size := max(2*math.Abs(da), math.Abs(db))
		slope, shift = max(leastSlope, slope-da/max(1, size)), shift-db/max(1, size)
		if size < 1e-4 {
			break
		}
	}
	return Signal{Column: s.Column, Slope: s.Slope * slope / spread, Shift: shift - slope*centre/spread}
}

// trust decides how much weight a learner gets. merit gives each query's
// out-of-fold result at a weight. The weight whose gain over 0 is greatest, after
// so many standard errors are taken off, is then shrunk as James and Stein would:
// a gain that could be luck earns a weight too small to do harm.
func trust(errors float64, merit func(weight float32) []float64) (weight float32) {
	plain, top := merit(0), 0.0
	if len(plain) < 8 { // too few for a standard error to mean anything
		return 0
	}
	for _, w := range []float32{0.25, 0.5, 0.75, 1} {
		gains := merit(w)
		floats.Sub(gains, plain)
		gain, spread := stat.MeanStdDev(gains, nil)
		if doubt := errors * stat.StdErr(spread, float64(len(gains))); gain-doubt > top {
			weight, top = w*float32(1-doubt*doubt/(gain*gain)), gain-doubt
		}
	}
	return weight
}

func mean(x []float64) float64 { return stat.Mean(x, nil) }

// blend returns the scores that lie weight of the way from a to b.
func blend(a, b []float32, weight float32) []float32 {
	scores := make([]float32, len(a))
	mat.Axpy(1-weight, a, scores)
	mat.Axpy(weight, b, scores)
	return scores
}
