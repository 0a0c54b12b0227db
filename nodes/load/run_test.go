package load_test

import (
	"reflect"
	"testing"

	"colieeflow/nodes/internal/nodetest"
	"colieeflow/nodes/load"
)

func TestRunsAreReadLeniently(t *testing.T) {
	for content, want := range map[string]string{
		"q Q0 a 1 0.5 t\nr\tQ0\tc\t1\t -2\nq Q0 b 2 0.5 t and junk\nq Q0 z 3 7 t": "q z=7 b=0.5 a=0.5; r c=-2",
		"qid Q0 docno rank score tag\n\"q\" Q0 \"a\" 1 1e-3 t":                    "q a=0.001",
		"\tquery\tqid\tdocid\tdocno\tscore\n0\ttwo words\tq\t17\ta\t3":            "q a=3",
		"/* our run */\n01.txt 03.txt my-run.1\n01 02\n01 03 my-run.1\n":          "01 03=1 02=0.5",
	} {
		run, _ := nodetest.Run(t, load.Run{File: nodetest.File(t, content)})
		nodetest.WantRanking(t, run, want)
	}
}

func TestBadRuns(t *testing.T) {
	for content, want := range map[string]string{
		"":                             "holds no results",
		"q 0 a 1":                      "has 4 columns",
		"q,a,tag":                      "with spaces or tabs between",
		"q, a, tag":                    "commas or semicolons",
		"q a 0.9\nq b 0.8":             ":2: the run tag changes",
		"q Q0 a 1 0,5 t":               `:1: the score "0,5"`,
		"q Q0 a 1 NaN t":               `:1: the score "NaN"`,
		"q Q0 a 1 2 t\nq b t":          ":2: this line has 3 columns",
		"q Q0 a 1 2 t\n\nq Q0 a 2 1 t": ":3: query q already has document a, on line 1",
	} {
		_, err := load.Run{File: nodetest.File(t, content)}.Run(t.Context())
		nodetest.WantBadInput(t, err, want)
	}
}

func TestQrels(t *testing.T) {
	want := nodetest.Labels("q a b; r")
	want.Queries[0].Grades = []int{1, 2}
	for _, content := range []string{
		"q 0 b 2\nr 0 a 0\nq 0 a 1\nq 0 c -1\nq 0 a 1",
		"qid docno score label\nq a 0.5 1\nq b 7 2\nr a 3 0",
		"q 0 a 1\nq 0 b 2\n\ufeffr 0 a 0",
		"label docno qid note\n1 a q x\n2 b q x\n0 a r x",
		"query-id\tcorpus-id\tscore\nq\ta\t1.0\nq\tb\t2\nr\ta\t0",
	} {
		if got, _ := nodetest.Run(t, load.Qrels{File: nodetest.File(t, content)}); !reflect.DeepEqual(got, want) {
			t.Errorf("%q: got %v", content, got)
		}
	}
	for content, want := range map[string]string{
		"q 0 a 1\nq 0 a 0":          ":2: query q, document a already has the grade 1",
		"q 0 a 1\nq 0 7":            ":2: this line has 3 columns",
		"qid\tdocno\tlabel\nq\t\t1": "no value under one of the header's names",
		"q 0 a 0.5":                 `the grade "0.5"`,
		"q Q0 a 1 2 t":              "has 6 columns",
		"# none":                    "holds no judgements",
	} {
		_, err := load.Qrels{File: nodetest.File(t, content)}.Run(t.Context())
		nodetest.WantBadInput(t, err, want)
	}
}
