package text

import (
	"testing"

	"colieeflow/nodes/internal/nodetest"
	"colieeflow/nodes/ir"
)

func TestPassagesPreferRareSharedPairs(t *testing.T) {
	got, _ := nodetest.Run(t, Passages{
		Ranking: nodetest.Ranking(t, "q a=2 b=1"),
		Queries: ir.NewDocs([]ir.Doc{{ID: "q", Text: "the high court weighed procedural fairness"}}),
		Docs: ir.NewDocs([]ir.Doc{
			{ID: "a", Text: "high court sat today procedural fairness was denied high court rose early"},
			{ID: "b", Text: ""},
		}),
		Words: 4,
	})
	if len(got.Items) != 2 || got.Items[0].Text != "procedural fairness was denied" || got.Items[1].Meta["doc"] != "b" {
		t.Fatalf("got %+v", got.Items)
	}
}
