package llm

import (
	"context"
	"fmt"

	"colieeflow/engine"
	"colieeflow/nodes/ir"
)

// Accepted keeps the ranked documents that were answered Yes, with their scores.
type Accepted struct {
	// Ranking holds the documents that were asked about.
	Ranking ir.Ranking `in:"ranking"`
	Answers ir.Answers `in:"answers"`

	// Least is the fewest documents that a query returns: the best of the
	// rejected ones make up the number.
	Least int `param:"least" min:"0"`
}

// Run implements engine.Node.
func (n Accepted) Run(ctx context.Context) (ir.Ranking, error) {
	lists := make([]ir.List, len(n.Ranking.Lists))
	filled := 0
	for i, list := range n.Ranking.Lists {
		var accepted, rejected []ir.Hit
		for _, hit := range list.Hits {
			a, ok := n.Answers.FindPair(list.Query, hit.ID)
			switch {
			case !ok:
				return ir.Ranking{}, fmt.Errorf("query %s has no answer about %s: give the ranking from which the prompts were made", list.Query, hit.ID)
			case a.Yes:
				accepted = append(accepted, hit)
			default:
				rejected = append(rejected, hit)
			}
		}
		if missing := min(n.Least-len(accepted), len(rejected)); missing > 0 {
			accepted = append(accepted, rejected[:missing]...)
			filled++
		}
		lists[i] = ir.List{Query: list.Query, Hits: accepted}
	}
	if filled > 0 {
		engine.Notef(ctx, "%d of %d queries return a rejected document, to have at least %d", filled, len(lists), n.Least)
	}
	return ir.NewRanking(lists)
}
