package argue

import (
	"context"
	"fmt"

	"colieeflow/nodes/ir"
	"colieeflow/nodes/model"
)

// Attacks scores every pair of a plaintiff's and a defendant's claim for
// conflict, with a fine-tuned encoder.
type Attacks struct {
	Queries ir.Torts `in:"queries"`
	// Weights comes from argue.fit_attacks.
	Weights model.Weights `in:"weights"`

	// Model names the role that was trained.
	Model *model.Role `param:"model,required"`
}

// Run implements engine.Node.
func (n Attacks) Run(ctx context.Context) (ir.Conflicts, error) {
	var items []model.Item
	out := ir.Conflicts{Cases: make([]ir.ConflictTable, len(n.Queries.Cases))}
	for i, c := range n.Queries.Cases {
		plaintiff, defendant := c.Sides()
		out.Cases[i] = ir.ConflictTable{ID: c.ID, Columns: len(defendant), Confidence: make([]float32, len(plaintiff)*len(defendant))}
		for _, p := range plaintiff {
			for _, d := range defendant {
				id := fmt.Sprintf("case %s, %s and %s", c.ID, p.Name(), d.Name())
				items = append(items, model.Item{ID: id, Value: map[string]string{"a": p.Text, "b": d.Text}})
			}
		}
	}
	type result struct {
		Confidence *float32 `json:"confidence"`
	}
	op := model.Op{Name: "attacks", Weights: &n.Weights, Batch: 256, Placeholder: func(any) any { return result{new(float32)} }}
	results, err := model.Call[result](ctx, n.Model, op, items)
	if err != nil {
		return out, err
	}
	next := 0
	for _, table := range out.Cases {
		for i := range table.Confidence {
			c := results[next].Confidence
			if c == nil || *c < 0 || *c > 1 {
				return out, fmt.Errorf("%s: the model gave no confidence between 0 and 1", items[next].ID)
			}
			table.Confidence[i] = *c
			next++
		}
	}
	return out, nil
}
