package cutoff

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/optimize"

	"colieeflow/engine"
	"colieeflow/nodes/internal/loss"
	"colieeflow/nodes/ir"
)

// FitOdds learns how likely a document is to be relevant, from its score, its
// rank and its query's predicted count, and how likely it must be to be worth
// returning: adding a document raises micro-F1 when its probability is above half
// that F1. Apply it with cutoff.odds. The scores may be of any kind.
type FitOdds struct {
	// Ranking is the ranking of the training queries, usually as `reranked@train`.
	Ranking ir.Ranking `in:"ranking"`
	Labels  ir.Labels  `in:"labels"`
	// Counts holds the predicted counts of the training queries.
	Counts *ir.Counts `in:"counts,optional"`

	// Depth is how far down each list it learns, and the most that is returned.
	Depth int `param:"depth" min:"1"`
}

type example struct {
	evidence
	relevant float64
}

// Run implements engine.Node.
func (n FitOdds) Run(ctx context.Context) (OddsModel, error) {
	m := OddsModel{Logits: true, Counted: n.Counts != nil, Depth: n.Depth, Scale: evidence{1, 1, 1, 1}}
	for _, l := range n.Ranking.Lists {
		m.Logits = m.Logits && (len(l.Hits) == 0 || l.Hits[0].Score <= 1 && l.Hits[len(l.Hits)-1].Score >= 0)
	}
	var examples []example
	wanted := 0
	for _, l := range n.Ranking.Lists {
		gold, ok := n.Labels.Find(l.Query)
		if !ok {
			continue
		}
		rows, err := m.evidence(l, n.Counts)
		if err != nil {
			return m, err
		}
		for i, row := range rows {
			e := example{evidence: row}
			if gold.Has(l.Hits[i].ID) {
				e.relevant = 1
			}
			examples = append(examples, e)
		}
		wanted += len(gold.Docs)
	}
	if !slices.ContainsFunc(examples, func(e example) bool { return e.relevant > 0 }) {
		return m, errors.New("no query of the ranking has a relevant document near its top: take the ranking and the labels from one split")
	}
	if err := m.fit(examples); err != nil {
		return m, err
	}
	slices.SortStableFunc(examples, func(a, b example) int { return cmp.Compare(m.probability(b.evidence), m.probability(a.evidence)) })
	hits := 0.0
	for i, e := range examples {
		hits += e.relevant
		m.Bar = max(m.Bar, hits/float64(i+1+wanted))
	}
	engine.Notef(ctx, "returns the documents whose probability is %.2f or more", m.Bar)
	return m, nil
}

// fit standardises the examples and finds the weights.
func (m *OddsModel) fit(examples []example) error {
	column := make([]float64, len(examples))
	for j := 1; j < len(m.Centre); j++ {
		for i, e := range examples {
			column[i] = e.evidence[j]
		}
		m.Centre[j], m.Scale[j] = floats.Sum(column)/float64(len(column)), 0
		if floats.Max(column) > floats.Min(column) {
			floats.AddConst(-m.Centre[j], column)
			m.Scale[j] = math.Sqrt(float64(len(column))) / floats.Norm(column, 2)
		}
	}
	for i := range examples {
		m.standardise(&examples[i].evidence)
	}
	// The prior keeps the weights finite when the ranking is perfect.
	const prior = 0.1
	share := 1 / float64(len(examples))
	result, err := optimize.Minimize(optimize.Problem{
		Func: func(w []float64) float64 {
			sum := prior * floats.Dot(w, w) / 2
			for _, e := range examples {
				x := floats.Dot(w, e.evidence[:])
				sum += max(x, 0) + math.Log1p(math.Exp(-math.Abs(x))) - e.relevant*x
			}
			return sum * share
		},
		Grad: func(grad, w []float64) {
			floats.ScaleTo(grad, prior*share, w)
			for _, e := range examples {
				floats.AddScaled(grad, (loss.Sigmoid(floats.Dot(w, e.evidence[:]))-e.relevant)*share, e.evidence[:])
			}
		},
	}, m.Weights[:], &optimize.Settings{GradientThreshold: 1e-6}, nil)
	if err != nil {
		return fmt.Errorf("fitting the odds: %w", err)
	}
	m.Weights = evidence(result.X)
	return nil
}
