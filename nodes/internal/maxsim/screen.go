package maxsim

import (
	"context"
	"iter"
	"math"
	"math/bits"
	"slices"

	"colieeflow/nodes/internal/mat"
)

// screen is a batch's state for screening. The batch's query vectors are dealt
// in order to the lanes of its panels.
type screen struct {
	panels []panel
	plans  []plan    // one for each member
	cuts   []float64 // each member's k-th best estimate
	met    int       // the products screened

	products []mat.Products
	near     []uint32
	bests    []float32
}

type panel struct {
	values  mat.Panel
	contest mat.Contest
	shares  []share
	// near marks, for each row of the index, the lanes whose best match in the
	// row's document it may be.
	near []uint32
}

// A share is the lanes from to to of a panel, which belong to one member.
type share struct{ member, from, to int }

// A plan holds a query's first lane, and sums over its vectors.
type plan struct {
	lane       int
	offset     float64 // q·cd and the slack
	loss, norm float64 // |eq|, and |q′| + |eq|
}

// reach returns the most by which a member's score for order[i] can exceed its
// estimate plus offset.
func (b *batch) reach(x *index, m, i int) float64 {
	return b.plans[m].loss*float64(x.norms[i]) + b.plans[m].norm*float64(x.losses[i])
}

func (b *batch) scoreScreened(ctx context.Context, s *screener) error {
	// What a screen in words and its rescoring cost, where a screen in bytes costs 1.
	const wordCost = 2.2
	if !s.tooClose.Load() {
		b.screenAll(ctx, s.first)
		open := 0.0
		if s.words != nil {
			open = b.leftOpen(s.first)
		}
		if 1+open > wordCost {
			s.tooClose.Store(true)
		}
		if open <= wordCost {
			b.settle(ctx, s.first)
			return nil
		}
	}
	x, err := s.words()
	if err == nil {
		b.screenAll(ctx, x)
		b.settle(ctx, x)
	}
	return err
}

// screenAll estimates every allowed score.
func (b *batch) screenAll(ctx context.Context, x *index) {
	b.met, b.cuts = 0, b.cuts[:0]
	b.reset()
	b.pack(x)
	b.estimate(ctx, x)
	for m := range b.members {
		b.cuts = append(b.cuts, kth(b.scores[m], b.k))
	}
}

// leftOpen predicts, from some of the documents, the time that settle would
// take, as a multiple of the time that a screen in bytes took.
func (b *batch) leftOpen(x *index) float64 {
	const every = 16
	dots := 0
	for i := 0; i < len(x.order); i += every {
		for m := range b.members {
			if b.scores[m][x.order[i]]+b.reach(x, m, i) >= b.cuts[m] {
				for range b.nearPairs(x, m, i) {
					dots++
				}
			}
		}
	}
	dotCost := 10 + 5000/float64(b.docs.Dim) // in screened products, as measured with AVX2
	return float64(dots*every) * dotCost / float64(b.met)
}

// settle replaces each estimate by the score, or by -Inf where that cannot be among the best.
func (b *batch) settle(ctx context.Context, x *index) {
	// The first pass scores every document whose bound reaches the k-th best estimate.
	// The k-th best score is seldom much lower, so little is left for the second, and
	// most vectors are fetched from memory only once.
	floors, exact := slices.Clone(b.cuts), make([][]float64, len(b.members))
	for pass := range 2 {
		for i := 0; i < len(x.order) && ctx.Err() == nil; i++ {
			for m := range b.members {
				d := x.order[i]
				switch {
				case !b.allowed[m][d]:
				case b.scores[m][d]+b.reach(x, m, i) >= floors[m]:
					b.scores[m][d], b.allowed[m][d] = b.rescore(x, m, i), false
					exact[m] = append(exact[m], b.scores[m][d])
				case pass == 1:
					b.scores[m][d] = math.Inf(-1)
				}
			}
		}
		for m := 0; m < len(floors) && pass == 0; m++ {
			floors[m] = kth(exact[m], b.k) - b.plans[m].offset
		}
	}
}

// nearPairs yields the vectors of a member and of order[i] whose product may be a best match.
func (b *batch) nearPairs(x *index, m, i int) iter.Seq2[int, int] {
	return func(yield func(queryRow, docRow int) bool) {
		first, n := b.plans[m].lane, chunks(b.queries, b.members[m])
		for p := first / mat.Lanes; p*mat.Lanes < first+n; p++ {
			before := first - p*mat.Lanes // the query's first lane, counted from this panel's
			own := ^uint32(0) << max(before, 0) &^ (^uint32(0) << (before + n))
			for r, near := range b.panels[p].near[x.starts[i]:x.starts[i+1]] {
				for near &= own; near != 0; near &= near - 1 {
					if !yield(bits.TrailingZeros32(near)-before, r) {
						return
					}
				}
			}
		}
	}
}

// rescore returns Score for a member and order[i], from the near products alone.
func (b *batch) rescore(x *index, m, i int) (sum float64) {
	q, dim := b.members[m], b.docs.Dim
	query, doc := b.queries.Rows(q), b.docs.Rows(x.order[i])
	b.bests = b.bests[:0]
	for range chunks(b.queries, q) {
		b.bests = append(b.bests, float32(math.Inf(-1)))
	}
	for c, r := range b.nearPairs(x, m, i) {
		b.bests[c] = max(b.bests[c], mat.Dot(query[c*dim:][:dim], doc[r*dim:]))
	}
	for _, best := range b.bests {
		sum += float64(best)
	}
	return sum
}
