package argue

import (
	"context"

	"colieeflow/nodes/ir"
)

// PairCases makes each pair a case with one claim for each party and no label,
// so that an attack model can be applied to it and scored by eval.conflicts.
type PairCases struct {
	Pairs ir.Pairs `in:"pairs"`
}

// Run implements engine.Node.
func (n PairCases) Run(context.Context) (ir.Torts, error) {
	cases := make([]ir.Tort, len(n.Pairs.Items))
	for i, p := range n.Pairs.Items {
		cases[i] = ir.Tort{ID: ir.PairID(i), Claims: []ir.Claim{{ID: "0", Text: p.A}, {Defendant: true, ID: "0", Text: p.B}}}
	}
	return ir.NewTorts(cases), nil
}
