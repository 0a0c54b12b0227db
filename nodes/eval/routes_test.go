package eval

import (
	"maps"
	"testing"

	"colieeflow/nodes/ir"
)

func TestRoutesAndFallbacks(t *testing.T) {
	answers := ir.NewAnswers([]ir.Answer{
		{Query: "a", Yes: true, Route: "hard", Fallbacks: 2}, {Query: "b", Route: "hard"}, {Query: "c", Yes: true, Route: "easy"},
		{Query: "dropped", Route: "easy", Fallbacks: 1},
	})
	gold := ir.NewAnswers([]ir.Answer{{Query: "a", Yes: true}, {Query: "b", Yes: true}, {Query: "c", Yes: true}})
	got := map[string]float64{}
	add := func(m ir.Metrics, err error) {
		if err != nil {
			t.Fatal(err)
		}
		for _, item := range m.Items {
			got[item.Name] = item.Value()
		}
	}
	add(Routes{Answers: answers, Labels: gold, Routes: []string{"easy", "hard", "unused"}}.Run(t.Context()))
	add(Routes{Answers: gold, Labels: gold, Routes: []string{"unrouted"}}.Run(t.Context()))
	add(Fallbacks{Answers: []ir.Answers{answers, gold}}.Run(t.Context()))
	want := map[string]float64{"questions_easy": 1, "accuracy_easy": 1, "questions_hard": 2, "accuracy_hard": 0.5, "questions_unused": 0, "fallbacks": 3}
	if !maps.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}
