package llm

import (
	"context"
	"fmt"

	"colieeflow/nodes/ir"
)

// Route keeps the queries that got one answer, so that a solver sees only its
// own. llm.choose puts the solvers' answers together again.
type Route struct {
	Queries ir.Docs `in:"queries"`
	// By holds an answer for each query.
	By ir.Answers `in:"by"`

	// Take is the answer whose queries are kept.
	Take string `param:"take,required" enum:"Y,N"`
}

// Run implements engine.Node.
func (n Route) Run(context.Context) (ir.Docs, error) {
	var kept []ir.Doc
	for _, query := range n.Queries.Items {
		a, ok := n.By.Find(query.ID)
		if !ok {
			return ir.Docs{}, fmt.Errorf("by has no answer for query %s", query.ID)
		}
		if ir.YN(a.Yes) == n.Take {
			kept = append(kept, query)
		}
	}
	return ir.Docs{Items: kept}, nil
}
