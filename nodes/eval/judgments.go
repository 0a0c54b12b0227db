package eval

import (
	"context"
	"errors"

	"colieeflow/engine"
	"colieeflow/nodes/ir"
)

// Judgments scores the Pilot: the accuracy of the verdicts, and the F1,
// precision and recall of accepted claims pooled over all cases, with F1 also
// for each party.
type Judgments struct {
	Judgments ir.Judgments `in:"judgments"`
	Labels    ir.Outcomes  `in:"labels"`

	// Prefix goes before each metric's name.
	Prefix string `param:"prefix"`
}

// MetricNames implements engine.Reporter.
func (n Judgments) MetricNames() []string {
	names := []string{"accuracy", "f1", "precision", "recall", "f1_plaintiff", "f1_defendant"}
	for i := range names {
		names[i] = n.Prefix + names[i]
	}
	return names
}

// A classCount tallies one class of a two-way decision.
type classCount struct{ hits, predicted, gold float64 }

func (c *classCount) add(predicted, gold bool) {
	if predicted {
		c.predicted++
	}
	if gold {
		c.gold++
	}
	if predicted && gold {
		c.hits++
	}
}

// f1 returns the numerator and the denominator of F1.
func (c classCount) f1() [2]float64 { return [2]float64{2 * c.hits, c.predicted + c.gold} }

// addTerms adds a query's numerator and denominator to each metric.
func addTerms(m *ir.Metrics, names []string, query string, terms ...[2]float64) {
	if m.Items == nil {
		m.Items = make([]ir.Metric, len(names))
	}
	m.Queries = append(m.Queries, query)
	for i, term := range terms {
		m.Items[i] = ir.Metric{Name: names[i], Num: append(m.Items[i].Num, term[0]), Den: append(m.Items[i].Den, term[1])}
	}
}

// Run implements engine.Node.
func (n Judgments) Run(ctx context.Context) (ir.Metrics, error) {
	var m ir.Metrics
	names := n.MetricNames()
	for _, j := range n.Judgments.Cases {
		outcome, ok := n.Labels.Find(j.ID)
		if !ok {
			continue
		}
		gold, err := outcome.For(j.Claims)
		if err != nil {
			return m, err
		}
		var right, all, plaintiff, defendant classCount
		right.add(j.Tort == outcome.Tort, true)
		for i, r := range j.Rulings {
			all.add(r.Accepted, gold[i])
			if j.Claims[i].Defendant {
				defendant.add(r.Accepted, gold[i])
			} else {
				plaintiff.add(r.Accepted, gold[i])
			}
		}
		addTerms(&m, names, j.ID, [2]float64{right.hits, 1}, all.f1(),
			[2]float64{all.hits, all.predicted}, [2]float64{all.hits, all.gold}, plaintiff.f1(), defendant.f1())
	}
	scored := len(m.Queries)
	if scored == 0 {
		return m, errors.New("the labels hold none of the judged cases")
	}
	if scored < max(len(n.Judgments.Cases), len(n.Labels.Cases)) {
		engine.Notef(ctx, "%d cases were scored, of %d judged and %d labelled", scored, len(n.Judgments.Cases), len(n.Labels.Cases))
	}
	return m, nil
}
