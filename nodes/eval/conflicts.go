package eval

import (
	"context"
	"errors"

	"colieeflow/nodes/ir"
)

// Conflicts scores an attack model on labelled pairs: macro_f1 over the two
// classes, f1 of the conflicts, accuracy, and as majority_macro_f1 what always
// answering the commoner class would score.
type Conflicts struct {
	// Conflicts was mined from the cases that argue.pair_cases makes of the pairs.
	Conflicts ir.Conflicts `in:"conflicts"`
	Pairs     ir.Pairs     `in:"pairs"`

	// Threshold is the confidence above which a pair is taken to conflict.
	Threshold float64 `param:"threshold" min:"0" max:"1"`
}

// MetricNames implements engine.Reporter.
func (Conflicts) MetricNames() []string {
	return []string{"macro_f1", "majority_macro_f1", "f1", "accuracy"}
}

// Run implements engine.Node.
func (n Conflicts) Run(context.Context) (ir.Metrics, error) {
	type row struct {
		id              string
		predicted, gold bool
	}
	var rows []row
	var yes classCount
	for i, pair := range n.Pairs.Items {
		if table, ok := n.Conflicts.Find(ir.PairID(i)); ok && len(table.Confidence) == 1 {
			r := row{table.ID, table.Confidence[0] > float32(n.Threshold), pair.Conflict}
			yes.add(r.predicted, r.gold)
			rows = append(rows, r)
		}
	}
	if len(rows) == 0 || len(rows) != len(n.Conflicts.Cases) {
		return ir.Metrics{}, errors.New("the conflicts were not mined from argue.pair_cases of these pairs")
	}

	// Macro-F1 is the mean of a share for each right answer: the number of pairs
	// over the number of times that its class is predicted or gold.
	total := float64(len(rows))
	credit := func(predicted, gold bool, predictedYes float64) term {
		switch {
		case predicted != gold:
			return term{0, 1}
		case gold:
			return term{total / (predictedYes + yes.gold), 1}
		}
		return term{total / (2*total - predictedYes - yes.gold), 1}
	}
	majority, majorityYes := 2*yes.gold > total, 0.0
	if majority {
		majorityYes = total
	}
	t := newTable(n.MetricNames())
	for _, r := range rows {
		var conflict classCount
		conflict.add(r.predicted, r.gold)
		t.add(r.id, credit(r.predicted, r.gold, yes.predicted), credit(majority, r.gold, majorityYes), conflict.f1(), oneIf(r.predicted == r.gold))
	}
	return t.Metrics, nil
}
