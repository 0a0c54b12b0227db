package write

import (
	"context"
	"strings"

	"colieeflow/nodes/internal/submission"
	"colieeflow/nodes/ir"
)

// TREC writes a ranking as a TREC run, "query Q0 document rank score tag", for
// trec_eval and other toolkits. Its scores read back exactly.
type TREC struct {
	Ranking ir.Ranking `in:"ranking"`

	// Tag fills the last column.
	Tag string `param:"tag"`
}

// Check implements engine.Checker.
func (n TREC) Check() error { return submission.CheckColumn(n.Tag) }

// Run implements engine.Node.
func (n TREC) Run(context.Context) (ir.RunFile, error) {
	var b strings.Builder
	err := n.Ranking.WriteTREC(&b, n.Tag)
	return ir.RunFile{Data: b.String()}, err
}
