package cutoff

import (
	"context"
	"errors"

	"colieeflow/nodes/ir"
)

// Odds keeps each query's documents down to the last that is likely enough to
// raise micro-F1. A query with clear winners returns more than one without.
type Odds struct {
	// Model comes from cutoff.fit_odds, on a ranking of the same kind.
	Model   OddsModel  `in:"model"`
	Ranking ir.Ranking `in:"ranking"`
	// Counts holds the predicted counts, if the model was fitted with them.
	Counts *ir.Counts `in:"counts,optional"`

	Bounds
}

// Run implements engine.Node.
func (n Odds) Run(context.Context) (ir.Ranking, error) {
	if n.Model.Counted != (n.Counts != nil) {
		return ir.Ranking{}, errors.New("give counts to both cutoff.fit_odds and cutoff.odds, or to neither")
	}
	return cut(n.Ranking, func(l ir.List) (int, error) {
		rows, err := n.Model.evidence(l, n.Counts)
		k := len(rows)
		for k > 0 && n.Model.probability(rows[k-1]) < n.Model.Bar {
			k--
		}
		return n.clamp(k), err
	})
}
