package cutoff

import (
	"cmp"
	"context"
	"slices"

	"colieeflow/engine"
	"colieeflow/nodes/ir"
)

// BestQuery leaves each document only to the queries that score it highest, as
// team UMNLP did in 2024. It exploits how COLIEE builds its test pools, from the
// queries and the cases that they cite, so its gain will not carry over to a real
// collection. Scores must be comparable between queries. Follow it with a cutoff.
type BestQuery struct {
	Ranking ir.Ranking `in:"ranking"`

	// Keep is how many queries may keep one document. A tie goes to the first by id.
	Keep int `param:"keep" min:"1"`
}

// Run implements engine.Node.
func (n BestQuery) Run(ctx context.Context) (ir.Ranking, error) {
	type claim struct {
		list  int
		score float64
	}
	claims := map[string][]claim{}
	for i, l := range n.Ranking.Lists {
		for _, h := range l.Hits {
			claims[h.ID] = append(claims[h.ID], claim{i, h.Score})
		}
	}
	lists := make([]ir.List, len(n.Ranking.Lists))
	for i, l := range n.Ranking.Lists {
		lists[i].Query = l.Query
	}
	for doc, rivals := range claims {
		slices.SortStableFunc(rivals, func(a, b claim) int { return cmp.Compare(b.score, a.score) })
		for _, c := range rivals[:min(n.Keep, len(rivals))] {
			lists[c.list].Hits = append(lists[c.list].Hits, ir.Hit{ID: doc, Score: c.score})
		}
	}
	engine.Notef(ctx, "queries competed for documents, which relies on how COLIEE builds its pools: say so with the results")
	return ir.NewRanking(lists)
}
