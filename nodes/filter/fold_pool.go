package filter

import (
	"cmp"
	"context"
	"slices"
	"strconv"

	"github.com/cespare/xxhash/v2"

	"colieeflow/engine"
	"colieeflow/nodes/ir"
)

// FoldPool cuts a held-out fold's pool to the size of a test pool, so that
// cross-validation faces as many rivals as the test will. It keeps the cases that
// the fold cites and a random sample of the rest, the same set for all the fold's
// queries. It never restores a case that an earlier filter removed, and changes
// nothing outside --folds.
type FoldPool struct {
	Pool ir.Pool `in:"pool"`
	// Labels is the labels node, of which the filter sees the held-out fold.
	Labels *ir.Labels `in:"labels,fold"`

	// Size is how many documents the fold keeps. 0 keeps all.
	Size int `param:"size,required" min:"0"`
	// Seed chooses the sample.
	Seed int `param:"seed"`
}

// Run implements engine.Node.
func (n FoldPool) Run(ctx context.Context) (ir.Pool, error) {
	if n.Labels == nil || n.Size == 0 {
		return n.Pool, nil
	}
	kept := n.sample(ctx)
	return narrow(ctx, n.Pool, func(query string) func(int) bool {
		// The sample holds no other query's gold, so other queries keep their pool.
		_, heldOut := n.Labels.Find(query)
		return func(i int) bool { return !heldOut || kept[i] }
	})
}

func (n FoldPool) sample(ctx context.Context) []bool {
	docs := n.Pool.Docs
	kept, candidate := make([]bool, len(docs)), make([]bool, len(docs))
	for _, row := range n.Pool.Rows {
		if gold, ok := n.Labels.Find(row.Query); ok {
			for i, id := range docs {
				candidate[i] = candidate[i] || row.Has(i)
				kept[i] = kept[i] || gold.Has(id)
			}
		}
	}
	var rest []int
	room, lots := n.Size, make([]uint64, len(docs))
	for i, id := range docs {
		switch {
		case !candidate[i]:
		case kept[i]:
			room--
		default:
			rest, lots[i] = append(rest, i), xxhash.Sum64String(strconv.Itoa(n.Seed)+" "+id)
		}
	}
	if room < 0 {
		engine.Notef(ctx, "the fold cites %d cases, more than the size of %d: its pool holds those alone", n.Size-room, n.Size)
	}
	slices.SortStableFunc(rest, func(a, b int) int { return cmp.Compare(lots[a], lots[b]) })
	for _, i := range rest[:min(max(room, 0), len(rest))] {
		kept[i] = true
	}
	return kept
}
