package argue

import (
	"context"

	"colieeflow/nodes/internal/linear"
	"colieeflow/nodes/internal/par"
	"colieeflow/nodes/ir"
)

// NgramAttacks scores every pair of a plaintiff's and a defendant's claim for
// conflict, with the model that argue.fit_ngram_attacks made.
type NgramAttacks struct {
	Model   AttackModel `in:"model"`
	Queries ir.Torts    `in:"queries"`
}

// Run implements engine.Node.
func (n NgramAttacks) Run(ctx context.Context) (ir.Conflicts, error) {
	m := n.Model
	cases, _, err := caseGramsOf(ctx, m.Ngrams, n.Queries.Cases)
	if err != nil {
		return ir.Conflicts{}, err
	}
	out := ir.Conflicts{Cases: make([]ir.ConflictTable, len(cases))}
	return out, par.For(ctx, len(cases), func(i int) error {
		plaintiff, defendant := cases[i].claims[:cases[i].plaintiff], cases[i].claims[cases[i].plaintiff:]
		confidence := make([]float32, 0, len(plaintiff)*len(defendant))
		for _, p := range plaintiff {
			for _, d := range defendant {
				row := m.features(linear.Model(m.Pair).Logit(pairRow(p, d)), p, d)
				confidence = append(confidence, float32(boosted(m.Trees, row)))
			}
		}
		out.Cases[i] = ir.ConflictTable{ID: n.Queries.Cases[i].ID, Columns: len(defendant), Confidence: confidence}
		return nil
	})
}
