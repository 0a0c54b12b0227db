package learn

import (
	"context"

	"colieeflow/nodes/internal/ensemble"
	"colieeflow/nodes/internal/loss"
	"colieeflow/nodes/internal/mlp"
)

// FitMLP trains a multi-layer perceptron, with ReLU units and Adam, to tell
// relevant pairs from the rest. Features are standardised, and rows are not
// resampled. Apply it with learn.score.
type FitMLP struct {
	Ranking

	// Hidden holds the width of each hidden layer. An empty list gives a linear model.
	Hidden []int `param:"hidden" min:"1" max:"4096"`
	// Epochs is the most passes over the rows.
	Epochs int `param:"epochs" min:"1"`
	// Patience stops training after so many epochs with no fall in held-out loss.
	Patience int `param:"patience" min:"1"`
	// Batch is the most rows in a step; the listwise loss takes whole queries.
	Batch int `param:"batch" min:"1"`
	// Rate is Adam's learning rate.
	Rate float64 `param:"rate" min:"0" max:"1"`
	// Decay is the weight decay, as in AdamW.
	Decay float64 `param:"decay" min:"0"`
}

// Run implements engine.Node.
func (n FitMLP) Run(ctx context.Context) (Ranker, error) {
	return n.fit(ctx, "epochs", func(p loss.Problem) (ensemble.Model, []float32, error) {
		return ensemble.FitMLP(ctx, p,
			ensemble.Options{Folds: n.Folds, Rounds: n.Epochs, Patience: n.Patience, Seed: n.Seed},
			mlp.Options{Hidden: n.Hidden, Batch: n.Batch, Rate: n.Rate, Decay: n.Decay})
	})
}
