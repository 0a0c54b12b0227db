package retrieve

import (
	"context"

	"colieeflow/nodes/internal/bm25"
	"colieeflow/nodes/ir"
)

// BM25 ranks documents with Okapi BM25 over n-grams of words or characters.
//
// A query may be in pieces, such as its citation windows: each piece is a search
// of its own, and a document keeps its best z-score. A document in pieces scores
// as its best piece.
type BM25 struct {
	Queries ir.Docs `in:"queries"`
	// Docs is the collection. All of it counts towards term statistics.
	Docs ir.Docs `in:"docs"`
	// Pool limits each query to its candidates. It may be a ranking.
	Pool ir.Candidates `in:"pool,optional"`

	// K is the number of documents kept for each query.
	K int `param:"k" min:"1"`
	bm25.Settings
}

// Run implements engine.Node.
func (n BM25) Run(ctx context.Context) (ir.Ranking, error) {
	return n.Rank(ctx, n.Queries, n.Docs, n.Pool, n.K)
}

var bm25Defaults = BM25{K: 200, Settings: bm25.Defaults()}
