package filter

import (
	"context"

	"colieeflow/nodes/ir"
)

// Without removes the queries from a collection. Unlike filter.drop_queries, it
// also keeps them out of an index and its statistics.
type Without struct {
	Docs    ir.Docs `in:"docs"`
	Queries ir.Docs `in:"queries"`

	// Enabled can be set to false, for an ablation that passes the texts on whole.
	Enabled bool `param:"enabled"`
}

// Run implements engine.Node.
func (n Without) Run(context.Context) (ir.Docs, error) {
	return n.Docs.Keep(func(id string) bool { return !n.Enabled || n.Queries.Pieces(id) == nil }), nil
}
