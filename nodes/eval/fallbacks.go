package eval

import (
	"context"
	"maps"
	"slices"

	"colieeflow/nodes/ir"
)

// Fallbacks counts the unreadable replies for which a fallback stood in. It
// needs no labels, so it is reported for a blind test set too.
type Fallbacks struct {
	// Answers holds the last answers of each chain: a vote or a choice carries its inputs' counts.
	Answers []ir.Answers `in:"answers,optional"`

	// Prefix is put before the metric's name, which is fallbacks.
	Prefix string `param:"prefix"`
}

// MetricNames implements engine.Reporter.
func (n Fallbacks) MetricNames() []string { return []string{n.Prefix + "fallbacks"} }

// Run implements engine.Node.
func (n Fallbacks) Run(context.Context) (ir.Metrics, error) {
	uses := map[string]int{}
	for _, answers := range n.Answers {
		for _, a := range answers.Items {
			uses[a.Query] += a.Fallbacks
		}
	}
	queries, count := slices.Sorted(maps.Keys(uses)), ir.Metric{Name: n.MetricNames()[0]}
	for _, query := range queries {
		count.Num = append(count.Num, float64(uses[query]))
	}
	return ir.Metrics{Queries: queries, Items: []ir.Metric{count}}, nil
}
