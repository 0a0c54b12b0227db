package learn

import (
	"context"

	"colieeflow/nodes/model"
)

// MergeLoRA adds fine-tuned adapters into their model. As an output it is a
// folder that transformers and vLLM load, and that a role can name. It is as
// large as the model, in the cache as well; rerank.model has no need of it.
type MergeLoRA struct {
	// Weights come from learn.fit_lora.
	Weights model.Weights `in:"weights"`

	// Model is the role that was fine-tuned.
	Model *model.Role `param:"model,required"`
}

// Run implements engine.Node.
func (n MergeLoRA) Run(ctx context.Context) (model.Weights, error) {
	op := model.Op{Name: "merge_lora", Options: n.Model.ScoreSettings(model.ScoreOptions{}), Weights: &n.Weights}
	return n.Model.Train(ctx, op, struct{}{})
}
