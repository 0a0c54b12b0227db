package features

import (
	"context"
	"sync/atomic"

	"colieeflow/engine"
	"colieeflow/nodes/internal/par"
	"colieeflow/nodes/ir"
)

// named puts column names in a group.
func named(group string, names ...string) []string {
	out := make([]string, len(names))
	for i, name := range names {
		out[i] = group + "." + name
	}
	return out
}

// pairTable makes a table with a row for each hit of the ranking. fill gets a
// query's block, all zeros, and its own scratch space.
func pairTable[S any](ctx context.Context, ranking ir.Ranking, names []string, scratch func() S, fill func(s S, b ir.Block) error) (ir.Features, error) {
	table := ir.Features{Names: names, Blocks: make([]ir.Block, len(ranking.Lists))}
	var done atomic.Int64
	err := par.With(ctx, len(ranking.Lists), scratch, func(s S, q int) error {
		list := ranking.Lists[q]
		b := ir.Block{Query: list.Query, Docs: make([]string, len(list.Hits)), X: make([]float32, len(list.Hits)*len(names))}
		for i, hit := range list.Hits {
			b.Docs[i] = hit.ID
		}
		table.Blocks[q] = b
		defer func() { engine.Progress(ctx, int(done.Add(1)), len(ranking.Lists)) }()
		if len(b.Docs) == 0 {
			return nil
		}
		return fill(s, b)
	})
	return table, err
}

// setColumns fills a block from its columns.
func setColumns(b ir.Block, columns ...[]float64) {
	for j, column := range columns {
		for i, x := range column {
			b.X[i*len(columns)+j] = float32(x)
		}
	}
}

// setRow writes values at the start of row.
func setRow(row []float32, values ...float64) {
	for i, x := range values {
		row[i] = float32(x)
	}
}

// ratio is a / b, or 0 when b is 0.
func ratio(a, b float64) float64 {
	if b == 0 {
		return 0
	}
	return a / b
}

func flag(b bool) float64 {
	if b {
		return 1
	}
	return 0
}

// raise is max without the cost of its care for NaN.
func raise(best *float32, x float32) {
	if x > *best {
		*best = x
	}
}
