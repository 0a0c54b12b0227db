package retrieve

import (
	"fmt"
	"testing"

	"colieeflow/nodes/ir"
)

func TestOwnKeepsReadingOrder(t *testing.T) {
	docs := ir.NewDocs([]ir.Doc{{ID: "1/10"}, {ID: "1/9"}, {ID: "10/1"}, {ID: "1-a/1"}})
	ranking, err := Own{Queries: ir.NewDocs([]ir.Doc{{ID: "1"}}), Docs: docs}.Run(t.Context())
	if err != nil || fmt.Sprint(ranking.Lists[0].Hits) != "[{{} 1/9 -1} {{} 1/10 -2}]" {
		t.Errorf("got %v, %v", ranking, err)
	}
	if _, err := (Own{Queries: ir.NewDocs([]ir.Doc{{ID: "2"}}), Docs: docs}).Run(t.Context()); err == nil {
		t.Error("a query without documents is accepted")
	}
}
