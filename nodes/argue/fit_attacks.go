package argue

import (
	"context"

	"colieeflow/nodes/ir"
	"colieeflow/nodes/model"
)

// FitAttacks fine-tunes an encoder to tell whether two arguments conflict. It
// reads both together, in either order. Training is seeded, and resumes from
// its last checkpoint.
type FitAttacks struct {
	Pairs ir.Pairs `in:"pairs"`

	// Model names the role of the encoder.
	Model *model.Role `param:"model,required"`
	// Tokens is the length to which a pair is cut, the longer argument first.
	Tokens int `param:"tokens" min:"16"`
	Tuning
}

var attackDefaults = FitAttacks{
	Tokens: 128, Tuning: Tuning{model.Schedule{Epochs: 2, Batch: 16, LearningRate: 5e-5, Warmup: 0.1, WeightDecay: 0.01, Seed: 1}, 1e-3},
}

// Run implements engine.Node.
func (n FitAttacks) Run(ctx context.Context) (model.Weights, error) {
	if err := checkClasses(n.Pairs); err != nil {
		return model.Weights{}, err
	}
	op := model.Op{Name: "fit_attacks", Options: map[string]any{"tuning": n.Tuning, "tokens": n.Tokens}}
	return n.Model.Train(ctx, op, map[string]any{"pairs": n.Pairs.Items})
}
