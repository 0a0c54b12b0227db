package features

import (
	"context"
	"fmt"
	"math"
	"slices"

	"colieeflow/nodes/internal/bm25"
	"colieeflow/nodes/ir"
)

// Rankings turns any rankings into features of each query and candidate. For a
// ranking named x, the columns are GROUP.x_score, GROUP.x_z and GROUP.x_minmax,
// the last two normalised over the query's candidates, and rank.x_log and
// rank.x_reciprocal. Equal scores share a rank. A candidate that a ranking lacks
// gets its lowest score and the rank after its last.
type Rankings struct {
	// Ranking gives the rows: each query's candidates.
	Ranking ir.Ranking `in:"ranking"`
	// Rankings gives the scores.
	Rankings []ir.Ranking `in:"rankings"`

	// Names has one name for each of the rankings.
	Names []string `param:"names,required"`
	// Group is the group of the score columns, such as lexical or semantic.
	Group string `param:"group"`
}

// Check implements engine.Checker.
func (n Rankings) Check() error {
	if len(n.Names) != len(n.Rankings) {
		return fmt.Errorf("there are %d rankings and %d names: give one name for each", len(n.Rankings), len(n.Names))
	}
	return distinct(n.Names)
}

// Run implements engine.Node.
func (n Rankings) Run(ctx context.Context) (ir.Features, error) {
	var names []string
	for _, name := range n.Names {
		names = slices.Concat(names, named(n.Group, name+"_score", name+"_z", name+"_minmax"), named("rank", name+"_log", name+"_reciprocal"))
	}
	return pairTable(ctx, n.Ranking, names, func() map[string]int { return map[string]int{} }, func(places map[string]int, b ir.Block) error {
		scores, ranks := make([]float64, len(b.Docs)), make([]float64, len(b.Docs))
		for r, ranking := range n.Rankings {
			list, ok := ranking.Find(b.Query)
			if !ok {
				return fmt.Errorf("the ranking named %s lacks query %s", n.Names[r], b.Query)
			}
			clear(places)
			place, lowest := 0, 0.0
			for i, hit := range list.Hits {
				if hit.Score != lowest {
					place = i
				}
				places[hit.ID], lowest = place, hit.Score
			}
			for i, doc := range b.Docs {
				scores[i], ranks[i] = lowest, float64(len(list.Hits)+1)
				if place, ok := places[doc]; ok {
					scores[i], ranks[i] = list.Hits[place].Score, float64(place+1)
				}
			}
			low, high, z := slices.Min(scores), slices.Max(scores), slices.Clone(scores)
			bm25.Standardise(z)
			for i, score := range scores {
				setRow(b.Row(i)[r*len(names)/len(n.Names):], score, z[i], ratio(score-low, high-low), math.Log(ranks[i]), 1/ranks[i])
			}
		}
		return nil
	})
}
