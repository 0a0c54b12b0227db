package eval

import (
	"context"
	"errors"
	"slices"

	"colieeflow/engine"
	"colieeflow/nodes/ir"
)

// Answers scores Yes/No answers: accuracy is the right ones over the number of
// gold answers. A question left unanswered is wrong, and an answer to a question
// that the gold lacks is ignored.
//
// With selected and articles it applies Task 3's rule of 2026: accuracy counts
// an answer only if every gold article was also returned. The two conditions
// alone are then answer_accuracy and all_found.
type Answers struct {
	Answers ir.Answers `in:"answers"`
	// Labels holds the gold answers.
	Labels ir.Answers `in:"labels"`
	// Queries restricts the scoring to these queries, so that a run with --limit
	// is scored on what it ran.
	Queries engine.QuerySet `in:"queries,optional"`
	// Selected holds the returned articles.
	Selected *ir.Ranking `in:"selected,optional"`
	// Articles holds the gold articles.
	Articles *ir.Labels `in:"articles,optional"`

	// Prefix is put before each metric's name.
	Prefix string `param:"prefix"`
}

// Check implements engine.Checker.
func (n Answers) Check() error {
	if (n.Selected == nil) != (n.Articles == nil) {
		return errors.New("selected and articles go together")
	}
	return nil
}

// MetricNames implements engine.Reporter.
func (n Answers) MetricNames() []string {
	if n.Selected != nil {
		return prefixed(n.Prefix, "accuracy", "answer_accuracy", "all_found")
	}
	return prefixed(n.Prefix, "accuracy")
}

// Run implements engine.Node.
func (n Answers) Run(ctx context.Context) (ir.Metrics, error) {
	scope := Scope{Queries: n.Queries}
	for _, a := range n.Labels.Items {
		scope.Labels.Queries = append(scope.Labels.Queries, ir.Gold{Query: a.Query})
	}
	answered := make([]string, len(n.Answers.Items))
	for i, a := range n.Answers.Items {
		if a.Doc != "" {
			return ir.Metrics{}, errors.New("answers are about single documents, where one for each question is needed")
		}
		answered[i] = a.Query
	}
	gold, err := scope.gold(ctx, answered)
	if err != nil {
		return ir.Metrics{}, err
	}
	for i := 0; n.Articles != nil && i < len(gold); i++ {
		needed, ok := n.Articles.Find(gold[i].Query)
		if !ok {
			return ir.Metrics{}, engine.BadInput("labels", 0, "question %s has a gold answer and no gold articles", gold[i].Query)
		}
		gold[i] = needed
	}
	return tabulate(n.MetricNames(), gold, n.terms), nil
}

func (n Answers) terms(g ir.Gold) []term {
	want, _ := n.Labels.Find(g.Query)
	got, ok := n.Answers.Find(g.Query)
	right := ok && got.Yes == want.Yes
	if n.Selected == nil {
		return []term{oneIf(right)}
	}
	list, _ := n.Selected.Find(g.Query)
	found := true
	for _, article := range g.Docs {
		found = found && slices.ContainsFunc(list.Hits, func(h ir.Hit) bool { return h.ID == article })
	}
	return []term{oneIf(right && found), oneIf(right), oneIf(found)}
}
