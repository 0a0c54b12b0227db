package cutoff

import (
	"testing"

	"colieeflow/engine"
	"colieeflow/nodes/internal/nodetest"
	"colieeflow/nodes/ir"
)

func TestCutoffs(t *testing.T) {
	r := nodetest.Ranking(t, "p a=8 b=4 c=2; q b=4 c=3; r d=0; s")
	counts := ir.Counts{Queries: []ir.Count{{Query: "p", N: 1.5}, {Query: "q", N: 1e30}, {Query: "r", N: -3}}}
	for _, c := range []struct {
		node engine.Node[ir.Ranking]
		want string
	}{
		{Top{Ranking: r, K: 2}, "p a=8 b=4; q b=4 c=3; r d=0; s"},
		{Threshold{Ranking: r, Score: new(4.0)}, "p a=8 b=4; q b=4; r; s"},
		{Threshold{Ranking: r, Ratio: new(0.75)}, "p a=8; q b=4 c=3; r; s"},
		{Threshold{Ranking: r, Margin: new(1.0)}, "p a=8; q b=4 c=3; r d=0; s"},
		{Threshold{Ranking: r, Score: new(4.0), Ratio: new(0.75)}, "p a=8; q b=4; r; s"},
		{Threshold{Ranking: r, Score: new(1.0), Least: 1, Most: 1}, "p a=8; q b=4; r d=0; s"},
		{Adaptive{Ranking: r, Counts: counts}, "p a=8 b=4; q b=4 c=3; r; s"},
		{Adaptive{Ranking: r, Counts: counts, Least: 1, Most: 1}, "p a=8; q b=4; r d=0; s"},
		{BestQuery{Ranking: r, Keep: 1}, "p a=8 b=4; q c=3; r d=0; s"},
		{BestQuery{Ranking: r, Keep: 2}, "p a=8 b=4 c=2; q b=4 c=3; r d=0; s"},
	} {
		got, _ := nodetest.Run(t, c.node)
		nodetest.WantRanking(t, got, c.want)
	}
}

func TestCutoffsThatHaveNoMeaning(t *testing.T) {
	r := nodetest.Ranking(t, "q a=-1 b=-2")
	if _, err := (Threshold{Ranking: r, Ratio: new(0.5)}).Run(t.Context()); err == nil {
		t.Error("a ratio of a negative score was accepted")
	}
	if _, err := (Adaptive{Ranking: r}).Run(t.Context()); err == nil {
		t.Error("a query with no count was accepted")
	}
	if (Threshold{}).Check() == nil || (Threshold{Score: new(1.0), Least: 3, Most: 2}).Check() == nil {
		t.Error("a threshold with no rule, or with least above most, was accepted")
	}
}
