package retrieve

import (
	"context"
	"fmt"
	"slices"

	"colieeflow/nodes/internal/statute"
	"colieeflow/nodes/ir"
)

// References follows the cross-references of the best articles in a ranking,
// and adds the articles at their other end, or moves them up. It reads numbers,
// lists, ranges and relative references such as "the preceding two Articles" or
// 前条, and passes over references into other laws.
type References struct {
	Ranking ir.Ranking `in:"ranking"`
	// Docs is the code, with article numbers as ids.
	Docs ir.Docs `in:"docs"`

	// From is how many of each query's best articles are followed; 0 changes nothing.
	From int `param:"from" min:"0"`
	// Follow takes the articles that they cite, those that cite them (as a
	// provision does that applies them mutatis mutandis), or both.
	Follow string `param:"follow" enum:"cited,citing,both"`
	// Weight places a linked article between the query's lowest score (0) and
	// the score of the article that led to it (1), unless its own is higher.
	Weight float64 `param:"weight" min:"0" max:"1"`
}

// Run implements engine.Node.
func (n References) Run(ctx context.Context) (ir.Ranking, error) {
	links := statute.NewLinks(n.Docs)
	lists := slices.Clone(n.Ranking.Lists)
	for q, list := range lists {
		if err := ctx.Err(); err != nil {
			return ir.Ranking{}, err
		}
		hits, index := slices.Clone(list.Hits), map[string]int{}
		for i, hit := range hits {
			index[hit.ID] = i
		}
		for _, source := range list.Hits[:min(n.From, len(list.Hits))] {
			place, ok := links.Place(source.ID)
			if !ok {
				return ir.Ranking{}, fmt.Errorf("query %s: ranking holds %s, which is not in docs", list.Query, source.ID)
			}
			lowest := list.Hits[len(list.Hits)-1].Score
			score := lowest + float64(n.Weight*(source.Score-lowest))
			for _, to := range n.linked(links, place) {
				id := links.IDs[to]
				if i, ok := index[id]; ok {
					hits[i].Score = max(hits[i].Score, score)
				} else {
					index[id], hits = len(hits), append(hits, ir.Hit{ID: id, Score: score})
				}
			}
		}
		lists[q].Hits = hits
	}
	return ir.NewRanking(lists)
}

func (n References) linked(links statute.Links, place int) []int {
	switch n.Follow {
	case "cited":
		return links.Cites[place]
	case "citing":
		return links.CitedBy[place]
	}
	return slices.Concat(links.Cites[place], links.CitedBy[place])
}
