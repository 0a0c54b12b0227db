package filter

import (
	"context"

	"colieeflow/nodes/ir"
)

// DropQueries removes the candidates that are themselves queries, which other
// queries seldom cite. eval.pool reports what this costs.
type DropQueries struct {
	Pool    ir.Pool `in:"pool"`
	Queries ir.Docs `in:"queries"`

	// Enabled can be set to false, for an ablation that passes the pool on whole.
	Enabled bool `param:"enabled"`
}

// Run implements engine.Node.
func (n DropQueries) Run(ctx context.Context) (ir.Pool, error) {
	if !n.Enabled {
		return n.Pool, nil
	}
	isQuery := make([]bool, len(n.Pool.Docs))
	for i, id := range n.Pool.Docs {
		isQuery[i] = n.Queries.Pieces(id) != nil
	}
	return narrow(ctx, n.Pool, func(string) func(int) bool {
		return func(i int) bool { return !isQuery[i] }
	})
}
