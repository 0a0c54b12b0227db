package fuse

import (
	"context"

	"colieeflow/nodes/ir"
)

// RRF is reciprocal-rank fusion: each ranking that has a document adds
// weight / (k + rank) to its score. It needs no normalisation.
type RRF struct {
	Members

	// K sets how little the first ranks stand out from the later ones.
	K float64 `param:"k" min:"0"`
}

// Run implements engine.Node.
func (n RRF) Run(ctx context.Context) (ir.Ranking, error) {
	return n.combine(ctx, func(hits []ir.Hit) ([]float64, float64) {
		values := make([]float64, len(hits))
		for i := range values {
			values[i] = 1 / (n.K + float64(i+1))
		}
		return values, 0
	})
}
