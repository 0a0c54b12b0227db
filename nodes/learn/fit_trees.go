package learn

import (
	"context"

	"colieeflow/nodes/internal/ensemble"
	"colieeflow/nodes/internal/loss"
	"colieeflow/nodes/internal/trees"
)

// FitTrees trains gradient-boosted trees to tell relevant pairs from the rest.
// Apply them with learn.score.
type FitTrees struct {
	Ranking

	// Trees is the most trees to grow.
	Trees int `param:"trees" min:"1"`
	// Patience stops training after so many trees with no fall in held-out loss.
	Patience int `param:"patience" min:"1"`
	// Depth is the most splits from a tree's root to a leaf.
	Depth int `param:"depth" min:"1" max:"10"`
	// Rate scales each tree's output.
	Rate float64 `param:"rate" min:"0" max:"1"`
	// L2 draws each leaf's output towards 0, as XGBoost's lambda does.
	L2 float64 `param:"l2" min:"0"`
	// MinWeight is the least evidence in a leaf, as XGBoost's min_child_weight is.
	MinWeight float64 `param:"min_weight" min:"0"`
	// RowShare is the share of rows that each tree sees.
	RowShare float64 `param:"row_share" min:"0.01" max:"1"`
	// FeatureShare is the share of features that each tree sees.
	FeatureShare float64 `param:"feature_share" min:"0.01" max:"1"`
}

// Run implements engine.Node.
func (n FitTrees) Run(ctx context.Context) (Ranker, error) {
	return n.fit(ctx, "trees", func(p loss.Problem) (ensemble.Model, []float32, error) {
		return ensemble.FitTrees(ctx, p,
			ensemble.Options{Folds: n.Folds, Rounds: n.Trees, Patience: n.Patience, Seed: n.Seed},
			trees.Options{Depth: n.Depth, Rate: n.Rate, L2: n.L2, MinWeight: n.MinWeight, DropRows: 1 - n.RowShare, DropColumns: 1 - n.FeatureShare})
	})
}
