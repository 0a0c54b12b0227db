package eval

import (
	"context"
	"slices"

	"colieeflow/nodes/ir"
)

// Routes reports how many questions took each route, as questions_ROUTE, and
// the accuracy on them, as accuracy_ROUTE. A route that none took has no
// accuracy, and answers that were not routed give no metrics.
type Routes struct {
	Answers ir.Answers `in:"answers"`
	// Labels holds the gold answers.
	Labels ir.Answers `in:"labels"`

	// Routes lists the routes' names, as given to llm.choose.
	Routes []string `param:"routes,required"`
}

// MetricNames implements engine.Reporter.
func (n Routes) MetricNames() []string {
	var names []string
	for _, route := range n.Routes {
		names = append(names, "questions_"+route, "accuracy_"+route)
	}
	return names
}

// Run implements engine.Node.
func (n Routes) Run(context.Context) (ir.Metrics, error) {
	var (
		out   ir.Metrics
		taken []ir.Answer
		right []bool
	)
	for _, gold := range n.Labels.Items {
		if a, ok := n.Answers.Find(gold.Query); ok && a.Route != "" {
			out.Queries, taken, right = append(out.Queries, a.Query), append(taken, a), append(right, a.Yes == gold.Yes)
		}
	}
	if taken == nil {
		return out, nil
	}
	names := n.MetricNames()
	for r, route := range n.Routes {
		took, hit := make([]float64, len(taken)), make([]float64, len(taken))
		for i, a := range taken {
			if a.Route == route {
				if took[i] = 1; right[i] {
					hit[i] = 1
				}
			}
		}
		out.Items = append(out.Items, ir.Metric{Name: names[2*r], Num: took})
		if slices.Contains(took, 1) {
			out.Items = append(out.Items, ir.Metric{Name: names[2*r+1], Num: hit, Den: took})
		}
	}
	return out, nil
}
