package maxsim

import (
	"context"
	"math"
	"slices"

	"colieeflow/nodes/internal/mat"
)

// settle replaces each estimate by the score, or by -Inf where that cannot be among the best.
func (b *batch) settle(ctx context.Context, x *index) {
	// The first pass takes every document whose bound reaches the k-th best estimate.
	// The k-th best score is seldom much lower, so little is left for the second.
	floors, exact := slices.Clone(b.cuts), make([][]float64, len(b.members))
	for pass := range 2 {
		b.open = b.open[:0]
		for m, floor := range floors {
			plan, allowed, scores := b.plans[m].lane, b.allowed[m], b.scores[m]
			for i, d := range x.order {
				if scores[d]+plan.reach(x, i) >= floor && allowed[d] {
					b.open = append(b.open, uint64(i)<<32|uint64(m))
				}
			}
		}
		// In the documents' order, most vectors are fetched from memory only once.
		slices.Sort(b.open)
		for _, pair := range b.open {
			if ctx.Err() != nil {
				return
			}
			i, m := int(pair>>32), int(uint32(pair))
			d, floor := x.order[i], floors[m]
			if pass == 0 && b.scores[m][d] >= floor {
				floor = math.Inf(-1) // the second pass needs k whole scores
			}
			score, whole := b.rescore(x, m, i, floor)
			if b.scores[m][d] = score; whole {
				b.allowed[m][d], exact[m] = false, append(exact[m], score)
			}
		}
		for m := range floors {
			floors[m] = kth(exact[m], b.k) - b.plans[m].base - b.plans[m].slack
		}
	}
	for m := range b.members {
		for d, unscored := range b.allowed[m] {
			if unscored {
				b.scores[m][d] = math.Inf(-1)
			}
		}
	}
}

// rescore returns Score for a member and order[i]. Each product that it computes
// lowers the bound, and once that is under floor it gives up, and returns a lowered
// estimate for which the bound still holds.
func (b *batch) rescore(x *index, m, i int, floor float64) (score float64, whole bool) {
	dim, plan := b.docs.Dim, &b.plans[m]
	query, doc := b.queries.Rows(b.members[m]), b.docs.Rows(x.order[i])
	end, estimate := plan.first+len(query)/dim, 0.0
	for l := plan.first; l < end; l++ {
		estimate += float64(b.panels[l/mat.Lanes].bests[i][l%mat.Lanes])
	}
	for l, reach := plan.first, plan.reach(x, i); l < end; l, query = l+1, query[dim:] {
		if estimate+reach < floor {
			return estimate, false
		}
		p, lane, best := &b.panels[l/mat.Lanes], &b.lanes[l], float32(math.Inf(-1))
		for _, r := range b.nearRows(x, l, i) {
			best = max(best, mat.Dot(query[:dim], doc[r*dim:]))
		}
		expected, own := float64(p.bests[i][l%mat.Lanes])+lane.base, lane.reach(x, i)
		if float64(best) < expected-x.margin*own-lane.slack {
			best = bestMatch(query[:dim], doc)
		}
		score += float64(best)
		estimate += float64(best) - (expected + own + lane.slack)
	}
	return score, true
}

// nearRows lists the vectors of order[i] that are near in a lane, until the next call.
func (b *batch) nearRows(x *index, lane, i int) []int {
	near, bit := b.panels[lane/mat.Lanes].near[x.starts[i]:x.starts[i+1]], uint(lane)%mat.Lanes
	if len(b.rows) < len(near) {
		b.rows = make([]int, len(near))
	}
	// Which are near is as good as random, so the loop has no branch.
	rows, n := b.rows, 0
	for r, lanes := range near {
		rows[n] = r
		n += int(lanes >> bit & 1)
	}
	return rows[:n]
}

// toRescore predicts how many products rescore will compute in the first pass.
func (b *batch) toRescore(x *index, m, i int) float64 {
	plan, dots := &b.plans[m], 0
	for l := plan.first; l < plan.first+chunks(b.queries, b.members[m]); l++ {
		dots += len(b.nearRows(x, l, i))
	}
	if short := b.cuts[m] - b.scores[m][x.order[i]]; short > 0 {
		return float64(dots) * (1 - short/plan.reach(x, i))
	}
	return float64(dots)
}
