package llm

import (
	"testing"

	"colieeflow/engine"
	"colieeflow/nodes/internal/nodetest"
	"colieeflow/nodes/ir"
)

func TestRulesRouteAndChoose(t *testing.T) {
	ctx := t.Context()
	queries := ir.NewDocs([]ir.Doc{{ID: "a"}, {ID: "b"}, {ID: "c"}, {ID: "d", Text: "provided, however"}})
	hard := must(Rules{
		Queries: queries,
		Context: ir.NewDocs([]ir.Doc{
			{ID: "a", Text: "It holds; Provided,\n however, that"}, {ID: "b", Text: "前条を準用する。"},
			{ID: "c", Text: "One."}, {ID: "c", Text: "Two."}, {ID: "d", Text: "# note"},
		}),
		Keywords: []engine.Path{nodetest.File(t, "\ufeff# note\r\n\r\nprovided, however \r\n"), nodetest.File(t, "準用")},
		Many:     2,
	}.Run(ctx))
	wantAnswers(t, hard, "a=Y b=Y c=Y d=N")

	easy := must(Route{Queries: queries, By: hard, Take: "N"}.Run(ctx))
	if len(easy.Items) != 1 || easy.Items[0].ID != "d" {
		t.Fatalf("the easy queries are %v", easy.Items)
	}

	hard.Items[3].Fallbacks = 1
	first, second := voter("NYN"), ir.Answers{Items: []ir.Answer{{Query: "d", Yes: true, Fallbacks: 1}}}
	routed := must(Choose{If: hard, Then: &first, Else: &second, Routes: []string{"hard", "easy"}}.Run(ctx))
	wantAnswers(t, routed, "a=N b=Y c=N d=Y!!")
	for i, want := range []string{"hard keyword: provided, however", "hard keyword: 準用", "hard 2 documents", "easy "} {
		if got := routed.Items[i].Route + " " + routed.Items[i].Why; got != want {
			t.Errorf("the route is %q, want %q", got, want)
		}
	}
	wantAnswers(t, must(Choose{If: hard, Else: &second}.Run(ctx)), "a=Y b=Y c=Y d=Y!!")
	_, err := Choose{If: hard, Else: &first}.Run(ctx)
	wantError(t, err, "else has no answer for d")
}
