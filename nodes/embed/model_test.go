package embed

import (
	"slices"
	"testing"

	"colieeflow/nodes/ir"
	"colieeflow/nodes/model/modeltest"
)

func TestModelEmbedsEachPieceWithItsSidesPrefix(t *testing.T) {
	ctx, role := modeltest.Context(t), (&modeltest.Fake{}).Role(t)
	role.QueryPrefix, role.DocumentPrefix = "{instruction} query ", "passage "
	docs := ir.NewDocs([]ir.Doc{{ID: "b", Text: "lease"}, {ID: "a", Text: "land"}, {ID: "b", Text: "notice"}})
	var sides []ir.Vectors
	for side, prefix := range map[string]string{"query": "find query ", "document": "passage "} {
		got, err := Model{Docs: docs, Model: role, Side: side, Instruction: "find"}.Run(ctx)
		if err != nil {
			t.Fatal(err)
		}
		rows, _ := got.Find("b")
		want := slices.Concat(modeltest.BagOfWords(prefix+"lease"), modeltest.BagOfWords(prefix+"notice"))
		if !slices.EqualFunc(rows, want, func(a, b float32) bool { return max(a-b, b-a) < 1e-6 }) {
			t.Errorf("the %s side has other vectors than those of %q", side, prefix)
		}
		sides = append(sides, got)
	}
	if err := sides[0].Comparable(sides[1]); err != nil {
		t.Error(err)
	}
}
