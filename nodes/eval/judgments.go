package eval

import (
	"context"

	"colieeflow/engine"
	"colieeflow/nodes/ir"
)

// Judgments scores the Pilot: the accuracy of the verdicts, and the F1,
// precision and recall of accepted claims pooled over all cases, with F1 also
// for each party.
type Judgments struct {
	Judgments ir.Judgments `in:"judgments"`
	Labels    ir.Outcomes  `in:"labels"`

	// Prefix is put before each metric's name.
	Prefix string `param:"prefix"`
}

// MetricNames implements engine.Reporter.
func (n Judgments) MetricNames() []string {
	return prefixed(n.Prefix, "accuracy", "f1", "precision", "recall", "f1_plaintiff", "f1_defendant")
}

// Run implements engine.Node.
func (n Judgments) Run(ctx context.Context) (ir.Metrics, error) {
	t := newTable(n.MetricNames())
	for _, j := range n.Judgments.Cases {
		outcome, ok := n.Labels.Find(j.ID)
		if !ok {
			continue
		}
		gold, err := outcome.For(j.Claims)
		if err != nil {
			return ir.Metrics{}, err
		}
		var all, plaintiff, defendant classCount
		for i, r := range j.Rulings {
			all.add(r.Accepted, gold[i])
			if j.Claims[i].Defendant {
				defendant.add(r.Accepted, gold[i])
			} else {
				plaintiff.add(r.Accepted, gold[i])
			}
		}
		t.add(j.ID, oneIf(j.Tort == outcome.Tort), all.f1(), term{all.hits, all.predicted}, term{all.hits, all.gold}, plaintiff.f1(), defendant.f1())
	}
	scored := len(t.Queries)
	if scored == 0 {
		return ir.Metrics{}, engine.BadInput("labels", 0, "they hold none of the judged cases")
	}
	if scored < max(len(n.Judgments.Cases), len(n.Labels.Cases)) {
		engine.Notef(ctx, "%d cases were scored, of %d judged and %d labelled", scored, len(n.Judgments.Cases), len(n.Labels.Cases))
	}
	return t.Metrics, nil
}
