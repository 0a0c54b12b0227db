// Command gonode is colieeflow with one more node kind.
package main

import (
	"context"
	"embed"
	"fmt"
	"os"

	"colieeflow/cmd/cli"
	"colieeflow/engine"
	"colieeflow/nodes/ir"
)

// Recent favours the candidates that were decided shortly before the query.
type Recent struct {
	Ranking ir.Ranking `in:"ranking"`
	Queries ir.Docs    `in:"queries"`
	Docs    ir.Docs    `in:"docs"`

	// Penalty is taken off a score for each year between the two cases.
	Penalty float64 `param:"penalty" min:"0"`
}

// Run implements engine.Node.
func (n Recent) Run(context.Context) (ir.Ranking, error) {
	if err := n.Ranking.CoveredBy(n.Queries, n.Docs); err != nil {
		return ir.Ranking{}, fmt.Errorf("cannot date the cases: %w", err)
	}
	lists := make([]ir.List, len(n.Ranking.Lists))
	for i, list := range n.Ranking.Lists {
		lists[i].Query = list.Query
		year := n.Queries.Pieces(list.Query)[0].Year
		// Inputs are shared with other steps, so each hit is copied.
		for _, hit := range list.Hits {
			if decided := n.Docs.Pieces(hit.ID)[0].Year; year != 0 && decided != 0 {
				hit.Score -= n.Penalty * float64(max(year-decided, 0))
			}
			lists[i].Hits = append(lists[i].Hits, hit)
		}
	}
	return ir.NewRanking(lists)
}

// source gives `nodes` and `schema` the comments above.
//
//go:embed *.go
var source embed.FS

func main() {
	kinds := []engine.Kind{engine.Define("rerank.recent", Recent{Penalty: 0.001})}
	os.Exit(cli.Main(cli.Extension{Kinds: kinds, Source: source}))
}
