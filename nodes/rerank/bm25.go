package rerank

import (
	"context"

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
	return n.Rerank(ctx, n.Queries, n.Docs, n.Ranking)
}

var bm25Defaults = BM25{Settings: bm25.Defaults()}
