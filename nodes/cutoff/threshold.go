package cutoff

import (
	"context"
	"errors"
	"fmt"

	"colieeflow/nodes/ir"
)

// Threshold keeps the documents that score well enough, outright or against the
// query's best. A document must pass every one of score, ratio and margin that is set.
type Threshold struct {
	Ranking ir.Ranking `in:"ranking"`

	// Score is the lowest score that is kept.
	Score *float64 `param:"score"`
	// Ratio is the lowest share of the query's best score that is kept. It needs a
	// best score that is not negative, and keeps no score of 0.
	Ratio *float64 `param:"ratio" min:"0" max:"1"`
	// Margin is how far below the query's best score a document may be.
	Margin *float64 `param:"margin" min:"0"`

	Bounds
}

// Check implements engine.Checker.
func (n Threshold) Check() error {
	if n.Score == nil && n.Ratio == nil && n.Margin == nil {
		return errors.New("set score, ratio or margin")
	}
	return n.Bounds.Check()
}

// Run implements engine.Node.
func (n Threshold) Run(context.Context) (ir.Ranking, error) {
	return cut(n.Ranking, func(l ir.List) (int, error) {
		if n.Ratio != nil && len(l.Hits) > 0 && l.Hits[0].Score < 0 {
			return 0, fmt.Errorf("the best score of query %s is %g, and a ratio of a negative score has no meaning: use margin", l.Query, l.Hits[0].Score)
		}
		k := 0
		for k < len(l.Hits) && n.passes(l.Hits[k].Score, l.Hits[0].Score) {
			k++
		}
		return n.clamp(k), nil
	})
}

func (n Threshold) passes(score, best float64) bool {
	return (n.Score == nil || score >= *n.Score) &&
		(n.Ratio == nil || score > 0 && score >= *n.Ratio*best) &&
		(n.Margin == nil || score >= best-*n.Margin)
}
