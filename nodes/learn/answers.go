package learn

import (
	"context"
	"errors"
	"slices"

	"colieeflow/nodes/ir"
)

// Answers answers each question Yes or No with a model from learn.fit_answers.
type Answers struct {
	Model    ir.Classifier `in:"model"`
	Features ir.Features   `in:"features"`
}

// Run implements engine.Node.
func (n Answers) Run(context.Context) (ir.Answers, error) {
	if !slices.Equal(n.Model.Names, n.Features.Names) {
		return ir.Answers{}, errors.New("features has other columns than those on which the model was fitted")
	}
	items := make([]ir.Answer, len(n.Features.Blocks))
	for i, b := range n.Features.Blocks {
		row, err := questionRow(n.Features.Names, b)
		if err != nil {
			return ir.Answers{}, err
		}
		logit := n.Model.Bias
		for j, x := range row {
			logit += n.Model.Weights[j] * float64(x)
		}
		items[i] = ir.Answer{Query: b.Query, Yes: logit > 0}
	}
	return ir.NewAnswers(items), nil
}
