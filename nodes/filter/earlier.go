package filter

import (
	"context"
	"fmt"

	"colieeflow/engine"
	"colieeflow/nodes/ir"
)

// Earlier keeps the gold answers of the training questions that come from a
// year before every dated query's, so that a learner which is scored on a past
// year has seen neither that year nor a later one. An undated query that is also
// a training question, by id and text, takes that question's year.
type Earlier struct {
	// Answers holds the training questions' gold answers.
	Answers ir.Answers `in:"answers"`
	// Examples holds the training questions, such as queries@train.
	Examples ir.Docs `in:"examples"`
	Queries  ir.Docs `in:"queries"`

	// Enabled is false to keep all.
	Enabled bool `param:"enabled"`
}

// Run implements engine.Node.
func (n Earlier) Run(ctx context.Context) (ir.Answers, error) {
	year := 0
	for _, q := range n.Queries.Items {
		if twin := n.Examples.Pieces(q.ID); q.Year == 0 && twin != nil && twin[0].Text == q.Text {
			q.Year = twin[0].Year
		}
		if q.Year != 0 && q.Precedes(year) {
			year = q.Year
		}
	}
	kept := n.Answers.Keep(func(id string) bool {
		example := n.Examples.Pieces(id)
		return !n.Enabled || example != nil && example[0].Precedes(year)
	})
	if len(kept.Items) == 0 && year != 0 {
		return kept, fmt.Errorf("no training question is from before %d, the year of the queries", year)
	}
	if len(kept.Items) < len(n.Answers.Items) {
		engine.Notef(ctx, "%d of %d training questions are from before %d, and only those are used", len(kept.Items), len(n.Answers.Items), year)
	}
	return kept, nil
}
