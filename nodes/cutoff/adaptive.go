package cutoff

import (
	"context"
	"fmt"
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
		count, ok := n.Counts.Find(l.Query)
		if !ok || math.IsNaN(count.N) {
			return 0, fmt.Errorf("counts has no prediction for query %s", l.Query)
		}
		return n.clamp(int(math.Round(min(max(count.N, 0), float64(len(l.Hits)))))), nil
	})
}
