package learn

import (
	"context"

	"colieeflow/nodes/ir"
)

// Counts predicts how many relevant documents each query has, for
// cutoff.adaptive. Predictions stay within the range of the training counts.
type Counts struct {
	// Model comes from learn.fit_counts.
	Model Counter `in:"model"`
	// Features has one row for each query.
	Features ir.Features `in:"features"`
}

// Run implements engine.Node.
func (n Counts) Run(context.Context) (ir.Counts, error) {
	m, blocks := n.Model, n.Features.Blocks
	if err := oneRowEach(blocks); err != nil {
		return ir.Counts{}, err
	}
	x, err := gather(n.Features.Names, m.Features, blocks...)
	if err != nil {
		return ir.Counts{}, err
	}
	byTrees, byNets, counts := m.Trees.Predict(x), m.MLP.Predict(x), make([]ir.Count, len(blocks))
	for i, b := range blocks {
		count := m.Mean + m.Weight*float64(byTrees[i]+byNets[i])/2
		counts[i] = ir.Count{Query: b.Query, N: min(max(count, m.Least), m.Most)}
	}
	return ir.Counts{Queries: counts}, nil
}
