package write_test

import (
	"testing"

	"colieeflow/nodes/ir"
	"colieeflow/nodes/write"
)

func TestSwift(t *testing.T) {
	triples := ir.Triples{Items: []ir.Triple{
		{Query: ir.Doc{Text: "a  <b> c"}, Positive: ir.Doc{Text: "p\nq r s"}, Negatives: []ir.Doc{{Text: "m"}, {Text: "n o p "}}},
	}}
	got, err := write.Swift{Triples: triples, Instruction: "Find.", QueryWords: 2, DocumentWords: 3}.Run(t.Context())
	want := `{"messages":[{"role":"system","content":"Find."},{"role":"user","content":"a  <b>"}],` +
		`"positive_messages":[[{"role":"assistant","content":"p\nq r"}]],` +
		`"negative_messages":[[{"role":"assistant","content":"m"}],[{"role":"assistant","content":"n o p "}]]}` + "\n"
	if err != nil || got.Data != want {
		t.Errorf("got %s, %v; want %s", got.Data, err, want)
	}
}
