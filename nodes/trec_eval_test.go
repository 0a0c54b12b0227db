package nodes_test

import (
	"math"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"colieeflow/engine"
	"colieeflow/nodes/eval"
	"colieeflow/nodes/internal/nodetest"
	"colieeflow/nodes/load"
)

// TestAgreesWithTrecEval compares with trec_eval's own expected output, for each
// query and over all.
func TestAgreesWithTrecEval(t *testing.T) {
	root := os.Getenv("COLIEEFLOW_DATA")
	if root == "" {
		t.Skip("COLIEEFLOW_DATA is not set")
	}
	path := func(name string) engine.Path { return engine.Path(filepath.Join(root, "trec", name)) }
	theirs := map[string]string{"map": "map", "mrr": "recip_rank", "rprec": "Rprec", "precision": "set_P", "recall": "set_recall"}
	names := []string{"map", "mrr", "rprec"}
	for k := range strings.FieldsSeq("5 10 15 20 30 100 200 500 1000") {
		for ours, name := range map[string]string{"p@": "P_", "recall@": "recall_", "ndcg@": "ndcg_cut_"} {
			names, theirs[ours+k] = append(names, ours+k), name+k
		}
	}
	labels, _ := nodetest.Run(t, load.Qrels{File: path("qrels.test")})
	for results, expected := range map[string]string{"results.test": "out.test.aq", "results.trunc": "out.test.aqc"} {
		text, err := os.ReadFile(string(path(expected)))
		if err != nil {
			t.Fatal(err)
		}
		want := map[[2]string]string{}
		for row := range slices.Chunk(strings.Fields(string(text)), 3) {
			want[[2]string(row)] = row[2]
		}
		compare := func(metric, query string, got float64) {
			x, err := strconv.ParseFloat(want[[2]string{theirs[metric], query}], 64)
			if err != nil || math.Abs(got-x) > 0.00005001 {
				t.Errorf("%s, %s of %s: got %.6f, want %v (%v)", results, metric, query, got, x, err)
			}
		}
		run, _ := nodetest.Run(t, load.Run{File: path(results)})
		ranked, _ := nodetest.Run(t, eval.Ranking{Ranking: run, Labels: labels, Metrics: names})
		sets, _ := nodetest.Run(t, eval.Selection{Selected: run, Labels: labels, Average: "macro"})
		for _, m := range append(ranked.Items, sets.Items[1:]...) {
			compare(m.Name, "all", m.Value())
			for i, query := range ranked.Queries {
				compare(m.Name, query, m.Num[i]/m.Den[i])
			}
		}
	}
}
