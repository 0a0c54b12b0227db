package argue

import (
	"context"
	"fmt"

	"colieeflow/nodes/ir"
	"colieeflow/nodes/model"
)

// Judge predicts each case with the hierarchical transformer: the verdict from
// its head, the accepted claims from the CRFs' best paths, and each claim's
// probability from the softmax of its own logits.
type Judge struct {
	Queries ir.Torts `in:"queries"`
	// Weights comes from argue.fit_judge.
	Weights model.Weights `in:"weights"`

	// Model names the role that was trained.
	Model *model.Role `param:"model,required"`
}

type judgeResult struct {
	Probability   *float64  `json:"probability"`
	Accepted      []bool    `json:"accepted"`
	Probabilities []float64 `json:"probabilities"`
}

// Run implements engine.Node.
func (n Judge) Run(ctx context.Context) (ir.Judgments, error) {
	items := make([]model.Item, len(n.Queries.Cases))
	for i, c := range n.Queries.Cases {
		items[i] = model.Item{ID: "case " + c.ID, Value: textOf(c)}
	}
	op := model.Op{Name: "judge_torts", Weights: &n.Weights, Batch: 32, Placeholder: func(value any) any {
		claims := len(value.(caseText).Plaintiff) + len(value.(caseText).Defendant)
		return judgeResult{Probability: new(float64), Accepted: make([]bool, claims), Probabilities: make([]float64, claims)}
	}}
	results, err := model.Call[judgeResult](ctx, n.Model, op, items)
	if err != nil {
		return ir.Judgments{}, err
	}
	out := ir.Judgments{Cases: make([]ir.Judgment, len(results))}
	for i, r := range results {
		c := n.Queries.Cases[i]
		if r.Probability == nil || len(r.Accepted) != len(c.Claims) || len(r.Probabilities) != len(c.Claims) {
			return out, fmt.Errorf("case %s: the model did not judge the case and each of its %d claims", c.ID, len(c.Claims))
		}
		rulings := make([]ir.Ruling, len(c.Claims))
		for j := range rulings {
			rulings[j] = ir.Ruling{Accepted: r.Accepted[j], Probability: r.Probabilities[j]}
		}
		out.Cases[i] = ir.Judgment{ID: c.ID, Tort: *r.Probability > 0.5, Probability: *r.Probability, Claims: c.Claims, Rulings: rulings}
	}
	return out, nil
}
