package trees

import (
	"context"
	"slices"

	"colieeflow/nodes/internal/par"
)

// A branch is a node of the level being grown.
type branch struct {
	node           int
	members, spare []member // equally long; settle moves the members into spare
	total          pair
	histograms     []histogram // one for each strip
	// sibling is set in the larger of two children, which comes second. Its
	// histograms are its parent's less its sibling's, so its rows are not read.
	sibling *branch

	split split
	lefts int // how many members go left
}

// A split sends left the bins of a column up to bin. A gain of 0 means no split.
type split struct {
	gain        float64
	column, bin int
	left        pair
}

func (t *Trainer) findSplits(ctx context.Context, level []*branch) error {
	families := (len(level) + 1) / 2
	found := make([]split, len(level)*len(t.strips))
	err := par.For(ctx, families*len(t.strips), func(task int) error {
		s, first := task/families, task%families*2
		for i := first; i < min(first+2, len(level)); i++ {
			b := level[i]
			if b.sibling == nil {
				b.histograms[s].fill(&t.strips[s], b.members)
			} else {
				b.histograms[s].subtract(&b.sibling.histograms[s])
			}
			found[i*len(t.strips)+s] = t.bestSplit(s, b)
		}
		return nil
	})
	for i, s := range found {
		if b := level[i/len(t.strips)]; s.gain > b.split.gain {
			b.split = s
		}
	}
	return err
}

// bestSplit searches one strip. Gains are in the units of pairs.
func (t *Trainer) bestSplit(s int, b *branch) (best split) {
	l2, least := t.options.L2/t.secondUnit, max(1, t.options.MinWeight/t.secondUnit)
	unsplit := b.total.first() * b.total.first() / (b.total.second() + l2)
	top := unsplit * (1 + 1e-9)
	for j, cuts := range &t.strips[s].cuts {
		if cuts == 0 || t.dropped[s*stripColumns+j] {
			continue
		}
		var left pair
		for bin, p := range b.histograms[s][j][:cuts] {
			left += p
			right := b.total - left
			gl, hl, gr, hr := left.first(), left.second(), right.first(), right.second()
			// The sum of two fractions is compared without dividing, which is slow.
			num, den := gl*gl*(hr+l2)+gr*gr*(hl+l2), (hl+l2)*(hr+l2)
			if num > top*den && hl >= least && hr >= least {
				top = num / den
				best = split{top - unsplit, s*stripColumns + j, bin, left}
			}
		}
	}
	return best
}

// settle adds a leaf's output to its rows' scores, or divides a branch's rows.
func (t *Trainer) settle(b *branch) {
	if b.split.gain == 0 {
		output := t.output(b.total)
		for _, m := range b.members {
			t.scores[m.row] += output
		}
		return
	}
	s, shift, bin := &t.strips[b.split.column/stripColumns], uint(b.split.column)%stripColumns*8, uint8(b.split.bin)
	spare, left, right := b.spare, 0, len(b.spare)-1
	var buffer [batch]uint64
	for some := range slices.Chunk(b.members, batch) {
		for i, w := range s.fetch(&buffer, some) {
			// Each member is written to both ends, and only one end moves on.
			spare[left], spare[right] = some[i], some[i]
			goesRight := one(uint8(w>>shift) > bin)
			left, right = left+1-goesRight, right-goesRight
		}
	}
	b.lefts = left
}

// children returns the halves of a settled branch, whose nodes are node and node+1.
func (b *branch) children(node int) (small, large *branch) {
	left := &branch{node: node, members: b.spare[:b.lefts], spare: b.members[:b.lefts], total: b.split.left}
	right := &branch{node: node + 1, members: b.spare[b.lefts:], spare: b.members[b.lefts:], total: b.total - b.split.left}
	if len(left.members) > len(right.members) {
		return right, left
	}
	return left, right
}
