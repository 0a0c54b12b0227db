package maxsim

import (
	"context"

	"colieeflow/nodes/internal/mat"
)

// screen is a batch's state for screening. The batch's query vectors are dealt
// in order to the lanes of its panels.
type screen struct {
	panels []panel
	plans  []plan    // one for each member
	cuts   []float64 // each member's k-th best estimate
	met    int       // the products screened

	lanes []lane

	// Space that one batch leaves to the next.
	products, bests []mat.Products
	near            []uint32
	open            []uint64
	rows            []int
}

type panel struct {
	values  mat.Panel
	contest mat.Contest
	shares  []share
	// near marks, for each row of the index, the lanes whose best match in the
	// row's document it may be.
	near []uint32
	// bests holds, for each document of the index, each lane's best estimate.
	bests []mat.Products
}

// A lane holds what the bound needs to know of a query vector.
type lane struct {
	base, slack float64 // q·cd, and the allowance for rounding
	loss, norm  float64 // |eq|, and |q′| + |eq|
}

// reach returns the Cauchy-Schwarz bound for a product with a vector of order[i].
func (l *lane) reach(x *index, i int) float64 {
	return l.loss*float64(x.norms[i]) + l.norm*float64(x.losses[i])
}

// A share is the lanes from to to of a panel, which belong to one member.
type share struct{ member, from, to int }

// A plan holds a query's first lane, and the sum of its lanes. Its score for a
// document is at most the estimate plus base, slack and reach.
type plan struct {
	first int
	lane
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
	dots := 0.0
	for i := 0; i < len(x.order); i += every {
		for m := range b.members {
			if b.scores[m][x.order[i]]+b.plans[m].reach(x, i) >= b.cuts[m] {
				dots += b.toRescore(x, m, i)
			}
		}
	}
	dotCost := 10 + 5000/float64(b.docs.Dim) // in screened products, as measured with AVX2
	return dots * every * dotCost / float64(b.met)
}
