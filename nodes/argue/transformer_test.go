package argue

import (
	"context"
	"reflect"
	"strings"
	"testing"

	"colieeflow/examples/pilot/invent"
	"colieeflow/nodes/ir"
	"colieeflow/nodes/model"
	"colieeflow/nodes/model/modeltest"
)

// trained returns a role that gives one result to every request, and weights that it made.
func trained(ctx context.Context, t *testing.T, result string) (*model.Role, model.Weights, func() []string) {
	role, requests := modeltest.Canned(t, `{"results": [`+result+`]}`)
	const leaveWeights = `do for dir in $(printf %s "$line" | grep -o '[^"]*/output'); do echo > "$dir/weights"; done; `
	role.Command.Argv[2] = strings.Replace(role.Command.Argv[2], "do ", leaveWeights, 1)
	return role, must(role.Train(ctx, model.Op{Name: "fit"}, nil)), requests
}

func TestRepliesAreCheckedAgainstTheCase(t *testing.T) {
	claims := []ir.Claim{{ID: "0", Text: "甲"}, {Defendant: true, ID: "0", Text: "乙"}}
	cases, ctx := ir.Torts{Cases: []ir.Tort{{ID: "7", Claims: claims}}}, modeltest.Context(t)

	role, weights, requests := trained(ctx, t, `{"probability": 0.7, "accepted": [true, false], "probabilities": [0.4, 0.1], "confidence": 0.25}`)
	want := ir.Judgment{ID: "7", Tort: true, Probability: 0.7, Claims: claims, Rulings: []ir.Ruling{{Accepted: true, Probability: 0.4}, {Probability: 0.1}}}
	if got := must(Judge{cases, weights, role}.Run(ctx)).Cases[0]; !reflect.DeepEqual(got, want) {
		t.Errorf("judged %+v", got)
	}
	if sent := requests()[1]; !strings.Contains(sent, `{"facts":[],"plaintiff":["甲"],"defendant":["乙"]}`) {
		t.Errorf("sent %s", sent)
	}
	if got := must(Attacks{cases, weights, role}.Run(ctx)).Cases[0]; got.Columns != 1 || got.Confidence[0] != 0.25 {
		t.Errorf("mined %+v", got)
	}

	for _, result := range []string{
		`{"accepted": [true, false], "probabilities": [0.4, 0.1]}`,
		`{"probability": 0.7, "accepted": [true], "probabilities": [0.4], "confidence": 3}`,
	} {
		role, weights, _ = trained(ctx, t, result)
		_, judging := Judge{cases, weights, role}.Run(ctx)
		_, mining := Attacks{cases, weights, role}.Run(ctx)
		for _, err := range []error{judging, mining} {
			if err == nil || !strings.Contains(err.Error(), "case 7") {
				t.Errorf("%s gave %v", result, err)
			}
		}
	}
}

func TestARealEncoderLearnsThePlantedStructure(t *testing.T) {
	role := modeltest.Local(t, "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2")
	role.Layers = 2
	g, ctx := invent.New(1), modeltest.Context(t)
	heldOut := ordinary(g, 100)
	test, gold := values(heldOut)

	fit := judgeDefaults
	fit.Model = role
	fit.Queries, fit.Labels = values(ordinary(g, 120))
	checkJudgments(t, must(Judge{test, must(fit.Run(ctx)), role}.Run(ctx)), gold, 0.15)

	mine := attackDefaults
	mine.Model = role
	for i := range 360 {
		a, b := g.Pair(i%3 == 0)
		mine.Pairs.Items = append(mine.Pairs.Items, ir.Pair{A: a, B: b, Conflict: i%3 == 0})
	}
	test, _ = values(heldOut[:30])
	checkConflicts(t, must(Attacks{test, must(mine.Run(ctx)), role}.Run(ctx)), heldOut[:30], 0.08)
}
