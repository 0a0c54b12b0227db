package argue

import (
	"testing"

	"colieeflow/examples/pilot/invent"
	"colieeflow/nodes/ir"
	"colieeflow/nodes/model/modeltest"
)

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
