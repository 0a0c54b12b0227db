package filter

import (
	"context"
	"slices"

	"colieeflow/nodes/ir"
)

// All starts a pool, in which each query may return every document but itself.
type All struct {
	Queries ir.Docs `in:"queries"`
	Docs    ir.Docs `in:"docs"`

	// Self lets a query return the document with its own id. Set it where
	// queries and documents are numbered separately.
	Self bool `param:"self"`
}

// Run implements engine.Node.
func (n All) Run(context.Context) (ir.Pool, error) {
	queries, _ := n.Queries.Texts()
	docs, _ := n.Docs.Texts()
	everything := ir.NewPoolRow("", slices.Repeat([]bool{true}, len(docs)))
	pool := ir.Pool{Docs: docs}
	for _, query := range queries {
		row := ir.PoolRow{Query: query, Bits: slices.Clone(everything.Bits)}
		if i, ok := slices.BinarySearch(docs, query); ok && !n.Self {
			row.Bits[i/8] &^= 1 << (i % 8)
		}
		pool.Rows = append(pool.Rows, row)
	}
	return pool, nil
}
