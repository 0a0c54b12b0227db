package text

import (
	"slices"
	"strings"
	"testing"

	"colieeflow/engine"
	"colieeflow/nodes/ir"
	"colieeflow/nodes/model/modeltest"
)

func TestPropositions(t *testing.T) {
	fake := &modeltest.Fake{Chat: func(r modeltest.Request) string {
		if strings.Contains(r.Text(), "silence") {
			return ""
		}
		return "<think>hm</think>" + r.Text()
	}}
	ctx, notes := engine.CollectNotes(modeltest.Context(t))
	docs := ir.NewDocs([]ir.Doc{
		{ID: "q", Text: "CITATION_SUPPRESSED and FRAGMENT_SUPPRESSED hold {window} thus"},
		{ID: "q", Text: "no marker"},
		{ID: "r", Text: "silence FRAGMENT_SUPPRESSED"},
	})
	n := Propositions{Docs: docs, Model: fake.Role(t), Prompt: "Point: {window}", MaxTokens: 64}
	got, err := n.Run(ctx)
	want := []string{"Point: REFERENCE and TARGETCASE hold {window} thus", "no marker", "silence FRAGMENT_SUPPRESSED"}
	if err != nil || !slices.EqualFunc(got.Items, want, func(d ir.Doc, text string) bool { return d.Text == text }) {
		t.Errorf("got %v, %v; want %q", got, err, want)
	}
	if !strings.Contains(strings.Join(notes(), ""), "1 held no text") {
		t.Errorf("notes: %q", notes())
	}
	n.Docs.Items = docs.Items[2:]
	if _, err := n.Run(ctx); err == nil {
		t.Error("a model that wrote nothing passed")
	}
}
