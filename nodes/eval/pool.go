package eval

import (
	"context"
	"math/bits"
	"slices"

	"colieeflow/nodes/ir"
)

// Pool reports what filtering costs and what it buys: gold_lost, the number of
// gold links that no later stage can find; gold_kept, the share that is left;
// and candidates, the mean number left to a query.
type Pool struct {
	// Pool is the pool after the filter.
	Pool ir.Pool `in:"pool"`
	// Before is the pool ahead of the filter. With it, links that were already
	// lost are left out, and the figures are those of this one filter.
	Before *ir.Pool `in:"before,optional"`

	Scope
}

// MetricNames implements engine.Reporter.
func (n Pool) MetricNames() []string {
	return prefixed(n.Prefix, "gold_lost", "gold_kept", "candidates")
}

// Run implements engine.Node.
func (n Pool) Run(ctx context.Context) (ir.Metrics, error) {
	answered, sizes := make([]string, len(n.Pool.Rows)), map[string]int{}
	for i, row := range n.Pool.Rows {
		size := 0
		for _, b := range row.Bits {
			size += bits.OnesCount8(b)
		}
		answered[i], sizes[row.Query] = row.Query, size
	}
	gold, err := n.gold(ctx, answered)
	m := tabulate(n.MetricNames(), gold, func(g ir.Gold) []term {
		before, after := slices.Repeat([]bool{true}, len(g.Docs)), make([]bool, len(g.Docs))
		if n.Before != nil {
			n.Before.Mask(g.Query, g.Docs, before)
		}
		n.Pool.Mask(g.Query, g.Docs, after)
		var had, kept float64
		for i := range g.Docs {
			if before[i] {
				if had++; after[i] {
					kept++
				}
			}
		}
		return []term{{num: had - kept}, {kept, had}, share(sizes[g.Query], 1)}
	})
	m.Items[0].Den = nil // a count
	return m, err
}
