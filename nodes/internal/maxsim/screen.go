package maxsim

import (
	"context"
	"math"
	"math/bits"
	"slices"

	"colieeflow/nodes/internal/mat"
)

// screen is a batch's state for screening. The batch's query vectors are dealt
// in order to the lanes of its panels.
type screen struct {
	panels   []panel
	plans    []plan // one for each member
	products []mat.Products
	near     []uint32
	bests    []float32
}

type panel struct {
	bytes   mat.Panel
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
	lane int
	// The query's score for order[i] is at most its estimate plus
	// offset + loss·norms[i] + norm·losses[i].
	offset, loss, norm float64
}

func (b *batch) scoreScreened(ctx context.Context, x *index) {
	b.pack(x)
	b.estimate(ctx, x)

	// The k documents that look best are scored exactly. The worst of those scores
	// is one that any other document's bound has to reach.
	cuts, floors := make([]float64, len(b.members)), make([]float64, len(b.members))
	for m := range b.members {
		cuts[m], floors[m] = kth(b.scores[m], b.k), math.Inf(1)
	}
	for i := 0; i < len(x.order) && ctx.Err() == nil; i++ {
		for m := range b.members {
			if d := x.order[i]; b.scores[m][d] >= cuts[m] {
				b.scores[m][d], b.allowed[m][d] = b.rescore(x, m, i), false
				floors[m] = min(floors[m], b.scores[m][d])
			}
		}
	}
	for i := 0; i < len(x.order) && ctx.Err() == nil; i++ {
		d, norm, loss := x.order[i], float64(x.norms[i]), float64(x.losses[i])
		for m, p := range b.plans {
			if !b.allowed[m][d] {
				continue
			}
			if b.scores[m][d]+p.offset+p.loss*norm+p.norm*loss >= floors[m] {
				b.scores[m][d] = b.rescore(x, m, i)
			} else {
				b.scores[m][d] = math.Inf(-1)
			}
		}
	}
}

// pack quantises the members' vectors into panels.
func (b *batch) pack(x *index) {
	dim, rows := b.queries.Dim, len(x.scalings)
	e, lane := newEncoder(x.queryCentre), 0
	b.panels, b.plans = b.panels[:0], b.plans[:0]
	for m, q := range b.members {
		sums := plan{lane: lane}
		for vector := range slices.Chunk(b.queries.Rows(q), dim) {
			l := lane % mat.Lanes
			if l == 0 {
				b.panels = append(b.panels, panel{bytes: mat.NewPanel(dim)})
			}
			p := &b.panels[len(b.panels)-1]
			if l == 0 || lane == sums.lane {
				p.shares = append(p.shares, share{member: m, from: l})
			}
			p.shares[len(p.shares)-1].to = l + 1

			e.centred(vector)
			c := e.encode()
			p.bytes.Set(l, e.bytes)
			// Two products can be off in opposite ways, so a row is near within twice the bound.
			slack := x.slack * c.size
			p.contest.Scales[l], p.contest.A[l], p.contest.B[l], p.contest.C[l] = c.scale, 2*c.loss, 2*(c.norm+c.loss), 2*slack
			sums.offset += float64(mat.Dot(vector, x.docCentre)) + float64(slack)
			sums.loss, sums.norm = sums.loss+float64(c.loss), sums.norm+float64(c.norm+c.loss)
			lane++
		}
		b.plans = append(b.plans, sums)
	}
	b.near = slices.Grow(b.near[:0], len(b.panels)*rows)
	for i := range b.panels {
		b.panels[i].near = b.near[i*rows : (i+1)*rows]
	}
}

// estimate screens every allowed pair. A block of documents stays in the second
// cache while each panel in turn meets the stretches of it that its queries allow.
func (b *batch) estimate(ctx context.Context, x *index) {
	blockRows := max(48, 128<<10/mat.Padded(b.docs.Dim))
	for from, to := 0, 0; from < len(x.order) && ctx.Err() == nil; from = to {
		for to < len(x.order) && x.starts[to]-x.starts[from] < blockRows {
			to++
		}
		b.products = slices.Grow(b.products[:0], x.starts[to]-x.starts[from]+mat.Spare)
		for i := range b.panels {
			p := &b.panels[i]
			for start := from; start < to; start++ {
				end := start
				for end < to && slices.ContainsFunc(p.shares, func(s share) bool { return b.allowed[s.member][x.order[end]] }) {
					end++
				}
				b.meet(x, p, start, end)
				start = end
			}
		}
	}
}

// meet adds a panel's part of the estimates for order[from:to].
func (b *batch) meet(x *index, p *panel, from, to int) {
	first := x.starts[from]
	mat.ByteMul(b.products, x.rows, first, x.starts[to], p.bytes)
	for i := from; i < to; i++ {
		start, end := x.starts[i], x.starts[i+1]
		p.contest.Run(p.near[start:], b.products[start-first:end-first], x.scalings[start:end], x.norms[i], x.losses[i])
		for _, s := range p.shares {
			var sum float64
			for _, best := range p.contest.Best[s.from:s.to] {
				sum += float64(best)
			}
			b.scores[s.member][x.order[i]] += sum
		}
	}
}

// rescore returns Score for a member and order[i], from the near products alone.
func (b *batch) rescore(x *index, m, i int) (sum float64) {
	q, dim := b.members[m], b.docs.Dim
	query, doc, first, n := b.queries.Rows(q), b.docs.Rows(x.order[i]), b.plans[m].lane, chunks(b.queries, q)
	b.bests = b.bests[:0]
	for range n {
		b.bests = append(b.bests, float32(math.Inf(-1)))
	}
	for p := first / mat.Lanes; p*mat.Lanes < first+n; p++ {
		before := first - p*mat.Lanes // the query's first lane, counted from this panel's
		own := ^uint32(0) << max(before, 0) &^ (^uint32(0) << (before + n))
		for r, near := range b.panels[p].near[x.starts[i]:x.starts[i+1]] {
			for near &= own; near != 0; near &= near - 1 {
				c := bits.TrailingZeros32(near) - before
				b.bests[c] = max(b.bests[c], mat.Dot(query[c*dim:][:dim], doc[r*dim:]))
			}
		}
	}
	for _, best := range b.bests {
		sum += float64(best)
	}
	return sum
}
