package filter

import (
	"context"

	"colieeflow/nodes/ir"
)

// Year removes the candidates that are dated later than their query. An undated
// query or candidate always passes. eval.pool reports what this costs.
type Year struct {
	Pool    ir.Pool `in:"pool"`
	Queries ir.Docs `in:"queries"`
	Docs    ir.Docs `in:"docs"`

	// Slack is how many years later than the query a candidate may be.
	Slack int `param:"slack" min:"0"`
	// Enabled can be set to false, for an ablation that passes the pool on whole.
	Enabled bool `param:"enabled"`
}

// Run implements engine.Node.
func (n Year) Run(ctx context.Context) (ir.Pool, error) {
	if !n.Enabled {
		return n.Pool, nil
	}
	years := make([]int, len(n.Pool.Docs))
	for i, id := range n.Pool.Docs {
		years[i] = yearOf(n.Docs, id)
	}
	return narrow(ctx, n.Pool, func(query string) func(int) bool {
		year := yearOf(n.Queries, query)
		return func(i int) bool { return year == 0 || years[i]-year <= n.Slack }
	})
}

func yearOf(docs ir.Docs, id string) int {
	if pieces := docs.Pieces(id); pieces != nil {
		return pieces[0].Year
	}
	return 0
}
