package eval

import (
	"context"

	"colieeflow/nodes/ir"
)

// Selection scores the set of documents returned for each query.
type Selection struct {
	// Selected is a ranking after its cutoff.
	Selected ir.Ranking `in:"selected"`

	Scope

	// Average is micro for Tasks 1 and 2: f1, precision and recall over all
	// queries' documents together. It is macro for Task 3: f2, precision and
	// recall for each query, then averaged.
	Average string `param:"average" enum:"micro,macro"`
}

// MetricNames implements engine.Reporter.
func (n Selection) MetricNames() []string {
	if n.Average == "macro" {
		return prefixed(n.Prefix, "f2", "precision", "recall")
	}
	return prefixed(n.Prefix, "f1", "precision", "recall")
}

// Run implements engine.Node.
func (n Selection) Run(ctx context.Context) (ir.Metrics, error) {
	return n.scoreLists(ctx, n.Selected, n.MetricNames(), func(g ir.Gold, hits []ir.Hit) []term {
		var right float64
		for _, h := range hits {
			if g.Has(h.ID) {
				right++
			}
		}
		returned, wanted := float64(len(hits)), float64(len(g.Docs))
		if n.Average == "macro" {
			return []term{share(5*right, 4*wanted+returned), share(right, returned), share(right, wanted)}
		}
		return []term{{2 * right, returned + wanted}, {right, returned}, {right, wanted}}
	})
}
