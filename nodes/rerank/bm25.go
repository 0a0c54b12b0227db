package rerank

import (
	"context"
	"math"

	"colieeflow/nodes/internal/bm25"
	"colieeflow/nodes/ir"
)

// BM25 rescores each query's candidates with Okapi BM25. Queries and documents
// may be in pieces, as for retrieve.bm25.
type BM25 struct {
	Ranking ir.Ranking `in:"ranking"`
	Queries ir.Docs    `in:"queries"`
	// Docs is the collection. All of it counts towards term statistics.
	Docs ir.Docs `in:"docs"`

	bm25.Settings
}

// Run implements engine.Node.
func (n BM25) Run(ctx context.Context) (ir.Ranking, error) {
	if err := n.Ranking.CoveredBy(n.Queries, n.Docs); err != nil {
		return ir.Ranking{}, err
	}
	queries := n.Queries.Keep(func(id string) bool {
		_, ok := n.Ranking.Find(id)
		return ok
	})
	return n.Rank(ctx, queries, n.Docs, n.Ranking, math.MaxInt)
}

var bm25Defaults = BM25{Settings: bm25.Defaults()}
