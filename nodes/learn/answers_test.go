package learn

import (
	"math"
	"strconv"
	"testing"

	"colieeflow/nodes/ir"
)

func TestFitAnswersAgreesWithScikitLearn(t *testing.T) {
	features, gold := ir.Features{Names: []string{"a.x", "a.y"}}, ir.Answers{}
	for i, row := range [][]float32{{1, 0}, {0.5, 1}, {0, 1}, {1, 1}, {0, 0}, {0.25, 0.5}, {9, 9}} {
		id := strconv.Itoa(i)
		features.Blocks = append(features.Blocks, ir.Block{Query: id, Docs: []string{""}, X: row})
		if i < 6 { // the last question has no label, and must not count
			gold.Items = append(gold.Items, ir.Answer{Query: id, Yes: row[0] >= 0.5})
		}
	}
	model, err := FitAnswers{Features: features, Answers: gold, L2: 0.5}.Run(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	// LogisticRegression(C=2, tol=1e-10) on the six labelled rows.
	if math.Abs(model.Weights[0]-1.4971)+math.Abs(model.Weights[1]-0.3143)+math.Abs(model.Bias+0.8665) > 2e-3 {
		t.Errorf("got %+v", model)
	}
	answers, err := Answers{Model: model, Features: features}.Run(t.Context())
	got := ""
	for _, a := range answers.Items {
		got += ir.YN(a.Yes)
	}
	if err != nil || got != "YYNYNNY" {
		t.Errorf("got %s, %v", got, err)
	}
	if _, err := (FitAnswers{Features: features, Answers: ir.Answers{Items: gold.Items[:2]}, L2: 1}).Run(t.Context()); err == nil {
		t.Error("a model was fitted on Yes alone")
	}
	features.Blocks[0].X[1] = float32(math.NaN())
	if _, err := (FitAnswers{Features: features, Answers: gold, L2: 1}).Run(t.Context()); err == nil {
		t.Error("a model was fitted on NaN")
	}
	if _, err := (Answers{Model: model, Features: features}).Run(t.Context()); err == nil {
		t.Error("NaN was given an answer")
	}
}
