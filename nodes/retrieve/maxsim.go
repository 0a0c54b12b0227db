package retrieve

import (
	"context"

	"colieeflow/engine"
	"colieeflow/nodes/internal/maxsim"
	"colieeflow/nodes/ir"
)

// MaxSim ranks documents by late interaction, the paper's eq. 1: each of a
// query's chunks takes its best dot product with a chunk of the document, and
// these are added. For vectors of length 1, a dot product is a cosine. The
// search is exact.
type MaxSim struct {
	Queries ir.Vectors `in:"queries"`
	// Docs must come from the same embedder as the queries.
	Docs ir.Vectors `in:"docs"`
	// Pool limits each query to its candidates, and other pairs are skipped. It
	// may be a ranking, which is then rescored.
	Pool ir.Candidates `in:"pool,optional"`

	// K is the number of documents kept for each query.
	K int `param:"k" min:"1"`
	// Normalise is none for the plain sum, which grows with the query, or mean to
	// divide it by the query's number of chunks, as fusing with other scores needs.
	Normalise string `param:"normalise" enum:"none,mean"`
}

// Run implements engine.Node.
func (n MaxSim) Run(ctx context.Context) (ir.Ranking, error) {
	lists, err := maxsim.Search(ctx, n.Queries, n.Docs, n.Pool, n.K)
	if err != nil {
		return ir.Ranking{}, err
	}
	empty := 0
	for q, list := range lists {
		chunks := n.Queries.Starts[q+1] - n.Queries.Starts[q]
		if chunks == 0 {
			empty++
		}
		for i := 0; i < len(list.Hits) && n.Normalise == "mean"; i++ {
			list.Hits[i].Score /= float64(chunks)
		}
	}
	if empty > 0 {
		engine.Notef(ctx, "%d of %d queries have no vectors, and so no documents", empty, len(lists))
	}
	return ir.NewRanking(lists)
}
