package cutoff

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"colieeflow/nodes/internal/loss"
	"colieeflow/nodes/ir"
)

// Relevance is drawn with known probabilities, so the best cutoff is known too.
func TestOddsMatchesTheBestThresholdOnTheTrueProbabilities(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 2))
	var lists, truth []ir.List
	var labels ir.Labels
	var counts ir.Counts
	for q := range 600 {
		id, count := fmt.Sprintf("q%03d", q), float64(1+rng.IntN(8))
		list, known, gold := ir.List{Query: id}, ir.List{Query: id}, ir.Gold{Query: id}
		for d := range 20 {
			doc, x := fmt.Sprintf("d%02d", d), 2*rng.NormFloat64()
			p := loss.Sigmoid(x + 2*math.Log(count) - 5)
			list.Hits, known.Hits = append(list.Hits, ir.Hit{ID: doc, Score: 100 + 7*x}), append(known.Hits, ir.Hit{ID: doc, Score: p})
			if rng.Float64() < p {
				gold.Docs = append(gold.Docs, doc)
			}
		}
		slices.SortFunc(list.Hits, ir.CompareHits)
		slices.SortFunc(known.Hits, ir.CompareHits)
		lists, truth = append(lists, list), append(truth, known)
		labels.Queries, counts.Queries = append(labels.Queries, gold), append(counts.Queries, ir.Count{Query: id, N: count})
	}
	f1 := func(selected ir.Ranking, err error) float64 {
		if err != nil {
			t.Fatal(err)
		}
		var hits, sizes float64
		for q, l := range selected.Lists {
			sizes += float64(len(l.Hits) + len(labels.Queries[q].Docs))
			for _, h := range l.Hits {
				if labels.Queries[q].Has(h.ID) {
					hits++
				}
			}
		}
		return 2 * hits / sizes
	}
	best := 0.0
	for bar := 0.1; bar < 0.6; bar += 0.02 {
		best = max(best, f1(Threshold{Ranking: ir.Ranking{Lists: truth}, Score: &bar}.Run(t.Context())))
	}
	ranking := ir.Ranking{Lists: lists}
	for _, c := range []*ir.Counts{&counts, nil} {
		model, err := FitOdds{Ranking: ranking, Labels: labels, Counts: c, Depth: 50}.Run(t.Context())
		if err != nil {
			t.Fatal(err)
		}
		if got := f1(Odds{Model: model, Ranking: ranking, Counts: c}.Run(t.Context())); (got > best-0.01) != (c != nil) {
			t.Errorf("with counts %v: F1 %.3f, and the best is %.3f", c != nil, got, best)
		}
	}
}
