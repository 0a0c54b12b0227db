package load

import (
	"context"

	"colieeflow/engine"
	"colieeflow/nodes/internal/tortfile"
	"colieeflow/nodes/ir"
)

// Outcomes reads the Pilot's gold labels: each court_decision and is_accepted.
type Outcomes struct {
	// File is in the official JSON Lines, with no label left null.
	File engine.Path `param:"file,required,labels,text"`
}

// Run implements engine.Node.
func (n Outcomes) Run(ctx context.Context) (ir.Outcomes, error) {
	cases, err := tortfile.ReadEach(ctx, string(n.File), (*tortfile.Record).Outcome)
	return ir.NewOutcomes(cases), err
}
