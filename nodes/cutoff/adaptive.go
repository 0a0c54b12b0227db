package cutoff

import (
	"context"
	"math"

	"colieeflow/nodes/ir"
)

// Adaptive keeps as many documents as were predicted for each query, rounded to
// the nearest whole number.
type Adaptive struct {
	Ranking ir.Ranking `in:"ranking"`
	// Counts holds a prediction for every query of the ranking.
	Counts ir.Counts `in:"counts"`

	Bounds
}

// Run implements engine.Node.
func (n Adaptive) Run(context.Context) (ir.Ranking, error) {
	return cut(n.Ranking, func(l ir.List) (int, error) {
		if len(l.Hits) == 0 {
			return 0, nil
		}
		count, err := predicted(n.Counts, l.Query)
		return n.clamp(int(math.Round(min(max(count, 0), float64(len(l.Hits)))))), err
	})
}
