package argue

import (
	"context"

	"colieeflow/nodes/internal/linear"
	"colieeflow/nodes/internal/par"
	"colieeflow/nodes/ir"
)

// NgramJudge predicts each case's verdict and accepted claims with the model
// that argue.fit_ngram_judge made. Either is positive above probability 0.5.
type NgramJudge struct {
	Model   JudgeModel `in:"model"`
	Queries ir.Torts   `in:"queries"`
}

// Run implements engine.Node.
func (n NgramJudge) Run(ctx context.Context) (ir.Judgments, error) {
	m := n.Model
	cases, _, err := caseGramsOf(ctx, m.Ngrams, n.Queries.Cases)
	if err != nil {
		return ir.Judgments{}, err
	}
	out := ir.Judgments{Cases: make([]ir.Judgment, len(cases))}
	return out, par.For(ctx, len(cases), func(i int) error {
		c, tort := cases[i], n.Queries.Cases[i]
		logits := caseLogits{facts: linear.Model(m.Facts).Logit(c.factsRow()), whole: linear.Model(m.Whole).Logit(c.wholeRow())}
		for j := range c.claims {
			logits.claims = append(logits.claims, linear.Model(m.Claim).Logit(c.claimRow(j)))
		}
		claims, verdict := c.features(m.Rarity, logits)
		rulings := make([]ir.Ruling, len(claims))
		for j, row := range claims {
			p := boosted(m.ClaimTrees, row)
			rulings[j] = ir.Ruling{Accepted: p > 0.5, Probability: p}
		}
		p := boosted(m.VerdictTrees, verdict)
		out.Cases[i] = ir.Judgment{ID: tort.ID, Tort: p > 0.5, Probability: p, Claims: tort.Claims, Rulings: rulings}
		return nil
	})
}
