package load

import (
	"context"

	"colieeflow/engine"
	"colieeflow/nodes/internal/tortfile"
	"colieeflow/nodes/ir"
)

// Torts reads the Pilot's cases: the facts and claims, and none of the labels.
type Torts struct {
	// File is in the official JSON Lines, with or without labels.
	File engine.Path `param:"file,required,text"`
}

// Run implements engine.Node.
func (n Torts) Run(ctx context.Context) (ir.Torts, error) {
	cases, err := tortfile.ReadEach(ctx, string(n.File), (*tortfile.Record).Tort)
	return ir.NewTorts(cases), err
}
