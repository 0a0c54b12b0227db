package validate

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"colieeflow/engine"
	"colieeflow/nodes/ir"
	"colieeflow/nodes/load"
	"colieeflow/nodes/write"
)

// faultsOf validates a file and returns its problems as one text.
func faultsOf(t *testing.T, req Request, file ir.Text) string {
	t.Helper()
	req.File = filepath.Join(t.TempDir(), file.Name)
	if err := os.WriteFile(req.File, []byte(file.Data), 0o600); err != nil {
		t.Fatal(err)
	}
	report, err := Check(t.Context(), req)
	if err = errors.Join(append(report.Problems, err)...); err != nil {
		return err.Error()
	}
	return ""
}

// An edit breaks a valid file by one replacement, which must cause the problem.
type edit struct{ old, new, problem string }

func expectFaults(t *testing.T, req Request, node engine.Node[ir.Text], name string, edits ...edit) {
	t.Helper()
	file, err := node.Run(t.Context())
	if err != nil || file.Name != name {
		t.Fatal(file.Name, err)
	}
	if faults := faultsOf(t, req, file); faults != "" {
		t.Fatalf("%s\n%s", faults, file.Data)
	}
	for _, e := range edits {
		broken := ir.Text{Name: name, Data: strings.Replace(file.Data, e.old, e.new, 1)}
		if faults := faultsOf(t, req, broken); !strings.Contains(faults, e.problem) {
			t.Errorf("%q for %q: got %q, want %q", e.new, e.old, faults, e.problem)
		}
	}
}

func sampleRun(t *testing.T, file engine.NamedPath, year string) (questions ir.Docs, answers ir.Answers, ranking ir.Ranking) {
	t.Helper()
	questions, err := load.Questions{File: file, Language: "auto", Year: year}.Run(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	for _, q := range questions.Items {
		answers.Items = append(answers.Items, ir.Answer{Query: q.ID, Yes: true})
		ranking.Lists = append(ranking.Lists, ir.List{Query: q.ID, Hits: []ir.Hit{{ID: "4-2", Score: 0.83}, {ID: "9", Score: 1e-7}}})
	}
	return questions, answers, ranking
}

func TestTask3Files(t *testing.T) {
	questions, answers, ranking := sampleRun(t, "../../examples/task3/test/task3.xml", "")
	for _, data := range []string{"../../examples/task3", "../../examples/task3/ja/test"} {
		req := Request{Task: "3", Data: data}
		expectFaults(t, req, write.Articles{Ranking: ranking, Tag: "demo1", Name: "task3"}, "task3.demo1",
			edit{"R03-01-A Q0 4-2 1 0.83 demo1\nR03-01-A Q0 9 2 0.0000001 demo1\n", "", "1 of 6 queries have no line: R03-01-A"},
			edit{"R03-01-A", "R09-01-A", ":1: R09-01-A is not one of the questions"},
			edit{"Q0", "0", ":1: the second column"},
			edit{" 9 ", " 5 ", ":2: article 5 is not in the code"},
			edit{" 9 ", " 4-2 ", ":2: the article repeats line 1"},
			edit{" 2 ", " 3 ", ":2: the rank is 3"},
			edit{"0.83", "NaN", ":1: the score \"NaN\""},
			edit{"0.83", "-1", ":2: the score rises"},
			edit{"demo1", "demo_1", ":1: the run tag"})
		expectFaults(t, req, write.Answers{Answers: answers, Queries: questions, Tag: "demo1", Task: 3}, "task3-QA.demo1",
			edit{" Y ", " Yes ", ":1: the answer is \"Yes\""},
			edit{"R03-01-I", "R03-01-A", ":2: question R03-01-A is answered twice"})
	}
}

func TestTask4PastYear(t *testing.T) {
	questions, answers, _ := sampleRun(t, "../../examples/task4/train", "H30")
	expectFaults(t, Request{Task: "4", Data: "../../examples/task4"},
		write.Answers{Answers: answers, Queries: questions, Tag: "demo1", Task: 4, Year: "H30"}, "H30.task4.demo1",
		edit{"H30-1-A", "H29-1-A", ":1: H29-1-A is not one of the questions"})
}

func TestDescription(t *testing.T) {
	card := &write.ModelCard{Name: "tiny-embed", Homepage: "https://example.org/tiny-embed", Released: "2025-01-10"}
	node := write.System{Task: 3, Tag: "demo1", Models: []*write.ModelCard{card, card}, Explanation: "BM25 and a prompt."}
	const block = "Task: 3\nRun tag: %s\n- Machine learning models:\ntiny-embed https://example.org/tiny-embed (2025-01-10)\n" +
		"- External resources:\nnone\n- Explaination:\nBM25 and a prompt.\n"
	expectFaults(t, Request{Task: "3"}, node, "SystemDescription.txt",
		edit{"2025-01-10", "2025-07-15", ":4: tiny-embed was released on 2025-07-15"},
		edit{"2025-01-10", "RELEASED", ":4: the release date"},
		edit{"https://example.org/tiny-embed", "HOMEPAGE", ":4: a model's line"},
		edit{"Explaination", "Explanation", `the heading "- Explaination:"`},
		edit{"Task: 3", "Task: 4", "no run of task 3"},
		edit{"prompt", "プロンプト", ":8: the line has a character that is not ASCII"},
		edit{"", fmt.Sprintf(block, "demo1"), ":10: run demo1 is described twice"},
		edit{"", fmt.Sprintf(block+block+block, "a", "b", "c"), "at most 3 runs"})
	file, _ := node.Run(t.Context())
	if file.Data != fmt.Sprintf(block, "demo1") {
		t.Errorf("wrote\n%s", file.Data)
	}
	if faults := faultsOf(t, Request{Task: "3", Cutoff: "2025-01-01"}, file); !strings.Contains(faults, "before 2025-01-01") {
		t.Errorf("an earlier cutoff gave %q", faults)
	}
}
