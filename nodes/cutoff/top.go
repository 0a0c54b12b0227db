package cutoff

import (
	"context"

	"colieeflow/nodes/ir"
)

// Top keeps each query's best k documents.
type Top struct {
	Ranking ir.Ranking `in:"ranking"`

	// K is how many documents each query keeps.
	K int `param:"k" min:"1"`
}

// Run implements engine.Node.
func (n Top) Run(context.Context) (ir.Ranking, error) {
	return cut(n.Ranking, func(ir.List) (int, error) { return n.K, nil })
}
