package maxsim

import (
	"context"
	"slices"

	"colieeflow/nodes/internal/mat"
)

// pack quantises the members' vectors into panels.
func (b *batch) pack(x *index) {
	dim, rows := b.queries.Dim, len(x.scalings)
	e, width := newEncoder(x.precision, x.queryCentre), float32(1+x.margin)
	b.panels, b.plans, b.lanes = b.panels[:0], b.plans[:0], b.lanes[:0]
	for m, q := range b.members {
		sums := plan{first: len(b.lanes)}
		for vector := range slices.Chunk(b.queries.Rows(q), dim) {
			l := len(b.lanes) % mat.Lanes
			if l == 0 {
				b.panels = append(b.panels, panel{values: x.precision.NewPanel(dim)})
			}
			p := &b.panels[len(b.panels)-1]
			if l == 0 || len(b.lanes) == sums.first {
				p.shares = append(p.shares, share{member: m, from: l})
			}
			p.shares[len(p.shares)-1].to = l + 1

			e.centred(vector)
			c := e.encode()
			p.values.Set(l, e.bytes)
			slack := x.slack * c.size
			p.contest.Scales[l], p.contest.A[l], p.contest.B[l], p.contest.C[l] = c.scale, width*c.loss, width*(c.norm+c.loss), 3*slack
			own := lane{float64(mat.Dot(vector, x.docCentre)), float64(slack), float64(c.loss), float64(c.norm + c.loss)}
			sums.lane = lane{sums.base + own.base, sums.slack + own.slack, sums.loss + own.loss, sums.norm + own.norm}
			b.lanes = append(b.lanes, own)
		}
		b.plans = append(b.plans, sums)
	}
	docs := len(x.order)
	if len(b.near) < len(b.panels)*rows {
		b.near, b.bests = make([]uint32, len(b.panels)*rows), make([]mat.Products, len(b.panels)*docs)
	}
	for i := range b.panels {
		b.panels[i].near, b.panels[i].bests = b.near[i*rows:(i+1)*rows], b.bests[i*docs:(i+1)*docs]
	}
}

// estimate screens every allowed pair. A block of documents stays in the second
// cache while each panel in turn meets the stretches of it that its queries allow.
func (b *batch) estimate(ctx context.Context, x *index) {
	blockRows := max(36, 96<<10/x.precision.Size(b.docs.Dim))
	for from, to := 0, 0; from < len(x.order) && ctx.Err() == nil; from = to {
		to = x.blockEnd(from, blockRows)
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

// blockEnd returns where a block of about so many rows ends. Of a few places, it
// takes the one that leaves least of the last tile empty.
func (x *index) blockEnd(from, rows int) int {
	first, _ := slices.BinarySearch(x.starts, x.starts[from]+rows)
	empty := func(to int) int { return mat.Spare - (x.starts[to]-x.starts[from]+mat.Spare)%(mat.Spare+1) }
	best := min(first, len(x.order))
	for to := best + 1; to <= len(x.order) && x.starts[to]-x.starts[from] < 2*rows; to++ {
		if empty(to) < empty(best) {
			best = to
		}
	}
	return best
}

// meet adds a panel's part of the estimates for order[from:to].
func (b *batch) meet(x *index, p *panel, from, to int) {
	first := x.starts[from]
	b.met += (x.starts[to] - first) * mat.Lanes
	mat.IntMul(b.products, x.rows, first, x.starts[to], p.values)
	for i := from; i < to; i++ {
		start, end := x.starts[i], x.starts[i+1]
		p.contest.Run(p.near[start:], b.products[start-first:end-first], x.scalings[start:end], x.norms[i], x.losses[i])
		p.bests[i] = p.contest.Best
		for _, s := range p.shares {
			var sum float64
			for _, best := range p.contest.Best[s.from:s.to] {
				sum += float64(best)
			}
			b.scores[s.member][x.order[i]] += sum
		}
	}
}
