package learn

import (
	"context"
	"math"

	"colieeflow/nodes/internal/loss"
	"colieeflow/nodes/internal/par"
	"colieeflow/nodes/ir"
)

// Score ranks each query's rows by a fitted ranker. A score is the probability
// that the document is relevant or, under the listwise loss, its share of the
// query's relevance.
type Score struct {
	// Model comes from learn.fit_mlp or learn.fit_trees.
	Model Ranker `in:"model"`
	// Features must have every feature that the model was fitted with.
	Features ir.Features `in:"features"`
}

// Run implements engine.Node.
func (n Score) Run(ctx context.Context) (ir.Ranking, error) {
	m, lists := n.Model, make([]ir.List, len(n.Features.Blocks))
	err := par.For(ctx, len(lists), func(q int) error {
		b := n.Features.Blocks[q]
		x, err := gather(n.Features.Names, m.Features, b)
		if err != nil {
			return err
		}
		hits, top := make([]ir.Hit, x.Rows), math.Inf(-1)
		for i, learned := range m.Learner.Predict(x) {
			hits[i] = ir.Hit{ID: b.Docs[i], Score: float64(1-m.Weight)*m.Signal.of(x.Row(i)) + float64(m.Weight*(m.Prior+learned))}
			top = max(top, hits[i].Score)
		}
		total := 0.0
		for i, h := range hits {
			if m.Loss == loss.Listwise {
				hits[i].Score = math.Exp(tame(h.Score - top))
				total += hits[i].Score
			} else {
				hits[i].Score, total = loss.Sigmoid(tame(h.Score)), 1
			}
		}
		for i := range hits {
			hits[i].Score /= total
		}
		lists[q] = ir.List{Query: b.Query, Hits: hits}
		return nil
	})
	if err != nil {
		return ir.Ranking{}, err
	}
	return ir.NewRanking(lists)
}

// tame draws in extreme log-odds, whose probabilities would round to ties.
func tame(x float64) float64 {
	const far = 15
	if size := math.Abs(x); size > far {
		return math.Copysign(far+math.Log1p(size-far), x)
	}
	return x
}
