package eval_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"colieeflow/engine"
	"colieeflow/nodes/eval"
	"colieeflow/nodes/internal/nodetest"
	"colieeflow/nodes/ir"
)

type reportNode interface {
	engine.Node[ir.Metrics]
	engine.Reporter
}

func wantReport(t *testing.T, node reportNode, want string) (notes string) {
	t.Helper()
	m, notes := nodetest.Run(t, node)
	var names, got []string
	for _, item := range m.Items {
		names, got = append(names, item.Name), append(got, fmt.Sprintf("%s=%.4f", item.Name, item.Value()))
		if len(item.Num) != len(m.Queries) {
			t.Errorf("%s has %d terms for %d queries", item.Name, len(item.Num), len(m.Queries))
		}
	}
	if strings.Join(got, " ") != want || !slices.Equal(names, node.MetricNames()) {
		t.Errorf("got %v, declared as %v; want %s", got, node.MetricNames(), want)
	}
	return notes
}

// addQuery adds a query with so many gold, returned and rightly returned documents.
func addQuery(n *eval.Selection, gold, returned, right int) {
	query := fmt.Sprintf("%04d", len(n.Labels.Queries))
	g, l := ir.Gold{Query: query}, ir.List{Query: query}
	for i := range gold {
		g.Docs = append(g.Docs, fmt.Sprintf("%04d", i))
	}
	for i := range returned {
		l.Hits = append(l.Hits, ir.Hit{ID: fmt.Sprintf("%04d", gold-right+i)})
	}
	n.Labels.Queries, n.Selected.Lists = append(n.Labels.Queries, g), append(n.Selected.Lists, l)
}

func TestThePapersFigures(t *testing.T) {
	task1 := eval.Selection{Average: "micro"}
	addQuery(&task1, 1000, 738, 700)
	addQuery(&task1, 750, 1000, 36)
	wantReport(t, task1, "f1=0.4220 precision=0.4235 recall=0.4206")

	task3 := eval.Selection{Average: "macro"}
	for i, questions := range []int{75, 6, 1} {
		for range questions {
			addQuery(&task3, i+1, 20, i+1)
		}
	}
	wantReport(t, task3, "f2=0.2224 precision=0.0549 recall=1.0000")
}

func TestWhichQueriesAreScored(t *testing.T) {
	n := eval.Selection{Selected: nodetest.Ranking(t, "p a=1; extra a=1"), Labels: nodetest.Labels("p a; q a b c")}
	notes := wantReport(t, n, "f1=0.4000 precision=1.0000 recall=0.2500")
	if !strings.Contains(notes, "not scored: extra") || !strings.Contains(notes, "misses: q") {
		t.Errorf("notes: %q", notes)
	}
	n.Queries, n.Prefix = nodetest.Docs("p"), "top_"
	if notes := wantReport(t, n, "top_f1=1.0000 top_precision=1.0000 top_recall=1.0000"); !strings.Contains(notes, "only 1 of the 2") {
		t.Errorf("notes: %q", notes)
	}

	n.Labels = nodetest.Labels("other a")
	_, err := n.Run(t.Context())
	nodetest.WantBadInput(t, err, "no query in common")
}

func TestDroppedZerosAreNotScoredAsWrong(t *testing.T) {
	for results, labels := range map[string]string{"826 2=1 120=0": "826 002 120", "826 002=1": "826 2"} {
		_, err := eval.Selection{Selected: nodetest.Ranking(t, results), Labels: nodetest.Labels(labels)}.Run(t.Context())
		nodetest.WantBadInput(t, err, "leading zeros count")
	}
	both := eval.Selection{Selected: nodetest.Ranking(t, "q 2=1 03=0"), Labels: nodetest.Labels("q 02 03")}
	wantReport(t, both, "f1=0.5000 precision=0.5000 recall=0.5000")
}

func TestGradedRanking(t *testing.T) {
	labels := nodetest.Labels("p a b z; q")
	labels.Queries[0].Grades = []int{1, 3, 2}
	n := eval.Ranking{
		Ranking: nodetest.Ranking(t, "p x=4 a=3 y=2 b=1; q a=1"),
		Labels:  labels,
		Metrics: []string{"map", "mrr", "rprec", "p@10", "recall@2", "ndcg@4"},
	}
	// q halves each of p's scores. Its nDCG is (1/log2(3) + 3/log2(5)) / (3 + 2/log2(3) + 1/2).
	wantReport(t, n, "map=0.1667 mrr=0.2500 rprec=0.1667 p@10=0.1000 recall@2=0.1667 ndcg@4=0.2019")
	for _, metrics := range [][]string{nil, {"p"}, {"p@0"}, {"f1@5"}, {"map", "map"}} {
		if (eval.Ranking{Metrics: metrics}).Check() == nil {
			t.Errorf("%q was accepted", metrics)
		}
	}
}

func TestCostOfAFilter(t *testing.T) {
	pool := func(allowed ...bool) *ir.Pool {
		return &ir.Pool{Docs: []string{"a", "b", "c", "d"}, Rows: []ir.PoolRow{ir.NewPoolRow("q", allowed)}}
	}
	n := eval.Pool{Pool: *pool(true, false, false, true), Labels: nodetest.Labels("q a b c")}
	wantReport(t, n, "gold_lost=2.0000 gold_kept=0.3333 candidates=2.0000")
	n.Before = pool(true, true, false, true)
	wantReport(t, n, "gold_lost=1.0000 gold_kept=0.5000 candidates=2.0000")
}
