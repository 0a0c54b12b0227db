package learn

import (
	"context"
	"errors"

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
	if len(n.Weights.Files) == 0 {
		return model.Weights{}, errors.New("nothing was fine-tuned, so there is nothing to merge: use a local model")
	}
	op := model.Op{Name: "merge_lora", Options: n.Model.ScoreSettings(model.ScoreOptions{}), Weights: &n.Weights}
	return n.Model.Train(ctx, op, struct{}{})
}
