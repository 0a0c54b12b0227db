package retrieve

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"colieeflow/nodes/ir"
)

// Own lists each query's own documents, such as a case's paragraphs: those whose
// id is the query's id, a slash and a name. They stand in reading order, with
// the scores -1, -2 and so on, ready for any reranker.
type Own struct {
	Queries ir.Docs `in:"queries"`
	Docs    ir.Docs `in:"docs"`
}

// Run implements engine.Node.
func (n Own) Run(context.Context) (ir.Ranking, error) {
	queries, _ := n.Queries.Texts()
	lists := make([]ir.List, len(queries))
	for q, query := range queries {
		ids, _ := ir.Docs{Items: n.Docs.Under(query)}.Texts()
		if len(ids) == 0 {
			return ir.Ranking{}, fmt.Errorf("query %s has no documents of its own, with ids such as %s/001", query, query)
		}
		// Without leading zeros, 9 still comes before 10.
		slices.SortStableFunc(ids, func(a, b string) int { return cmp.Compare(len(a), len(b)) })
		lists[q] = ir.List{Query: query, Hits: make([]ir.Hit, len(ids))}
		for i, id := range ids {
			lists[q].Hits[i] = ir.Hit{ID: id, Score: float64(-1 - i)}
		}
	}
	return ir.Ranking{Lists: lists}, nil
}
