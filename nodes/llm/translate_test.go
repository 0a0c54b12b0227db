package llm

import (
	"slices"
	"strings"
	"testing"

	"colieeflow/engine"
	"colieeflow/nodes/ir"
	"colieeflow/nodes/model/modeltest"
)

func TestTranslate(t *testing.T) {
	fake := &modeltest.Fake{Chat: func(r modeltest.Request) string {
		_, text, _ := strings.Cut(r.Text(), "Statement: ")
		return map[string]string{"it rains": "<think>easy</think> 雨だ\n", "it is dry": "晴れだ", "refused": "I cannot do that."}[text]
	}}
	ctx, notes := engine.CollectNotes(modeltest.Context(t))
	n := Translate{
		Pairs: ir.Pairs{Items: []ir.Pair{
			{A: "it rains", B: "it is dry", Conflict: true}, {A: "it rains", B: "傘が要る"}, {A: "refused", B: "it rains"},
		}},
		Model: fake.Role(t), Template: "../../pipelines/prompts/en/translate.txt", Attempts: 2,
	}
	if _, err := n.Run(ctx); err == nil || !strings.Contains(err.Error(), "1 of 3 pairs") {
		t.Errorf("a lost pair gave %v", err)
	}
	n.MostLost = 0.5
	got, err := n.Run(ctx)
	if want := []ir.Pair{{A: "雨だ", B: "晴れだ", Conflict: true}, {A: "雨だ", B: "傘が要る"}}; err != nil || !slices.Equal(got.Items, want) {
		t.Errorf("got %v, %v", got.Items, err)
	}
	if calls := fake.Items.Load(); calls != 4 {
		t.Errorf("%d calls, want one for each English argument and one repeat", calls)
	}
	n.Model = nil
	if got, err := n.Run(ctx); err != nil || !slices.Equal(got.Items, n.Pairs.Items) {
		t.Errorf("without a model: %v, %v", got.Items, err)
	}
	if all := strings.Join(notes(), "\n"); !strings.Contains(all, "1 of 3 pairs were left out") || !strings.Contains(all, "3 of 4 arguments are not Japanese") {
		t.Errorf("notes: %s", all)
	}
}
