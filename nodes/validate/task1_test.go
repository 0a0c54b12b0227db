package validate_test

import (
	"errors"
	"path/filepath"
	"testing"

	"colieeflow/nodes/internal/nodetest"
	"colieeflow/nodes/validate"
)

func TestTasks1And2(t *testing.T) {
	data := map[string]string{
		"1": nodetest.Folder(t, map[string]string{
			"test/cases/01.txt": "", "test/cases/02.txt": "", "test/cases/03.txt": "", "test/queries.json": `{"01.txt": [], "02.txt": []}`,
		}),
		"2": nodetest.Folder(t, map[string]string{
			"test/cases/01/entailed_fragment.txt": "x", "test/cases/01/paragraphs/03.txt": "x",
			"test/cases/02/entailed_fragment.txt": "x", "test/cases/02/paragraphs/03.txt": "x", "test/cases/02/paragraphs/04.txt": "x",
		}),
	}
	const good = "01 03 demo\n02 03 demo\n"
	for _, c := range []struct{ task, content, want string }{
		{"1", good, ""},
		{"1", "01.txt 03.txt demo\r\n02 01 demo", ""},
		{"1", "\ufeff" + good, ":1: the file starts with a byte order mark"},
		{"1", "\xff\xfe0\x001\x00 \x000\x003\x00 \x00t\x00\n\x000\x002\x00 \x000\x003\x00 \x00t\x00", ":1: the file starts with a byte order mark"},
		{"1", "01 03 demo\n", "1 of 2 queries have no line: 02"},
		{"1", "", "2 of 2 queries have no line"},
		{"1", "01 03 my-run\n02 03 my-run\n", `:1: the run tag "my-run" must be`},
		{"1", good + "01 02 other\n", `:3: the run tag is "other" here`},
		{"1", good + "01 02\n", ":3: the line has 2 columns"},
		{"1", good + "01\t02 demo\n", ":3: columns need one space"},
		{"1", good + "01 ０２ demo\n", ":3: the line has a character"},
		{"1", good + "01 3 demo\n", ":3: case 3 is not in the pool"},
		{"1", good + "01 01 demo\n", ":3: query 01 returns itself"},
		{"1", good + "03 01 demo\n", ":3: 03 is not one of the queries"},
		{"1", good + "01 03 demo\n", ":3: the line repeats line 1"},
		{"2", good + "02 04 demo\n", ""},
		{"2", good + "01 04 demo\n", ":3: case 01 has no paragraph 04"},
		{"2", "02 04 demo\n", "have no line: 01"},
	} {
		for _, dir := range []string{data[c.task], filepath.Join(data[c.task], "test")} {
			report, err := validate.Check(t.Context(), validate.Request{Task: c.task, Data: dir, File: string(nodetest.File(t, c.content))})
			if err != nil || len(report.Problems) != min(len(c.want), 1) {
				t.Errorf("%q: got %v, %v; want %q", c.content, report.Problems, err, c.want)
			} else if c.want != "" {
				nodetest.WantBadInput(t, errors.Join(report.Problems...), c.want)
			}
		}
	}
	_, err := validate.Check(t.Context(), validate.Request{Task: "1", Data: t.TempDir(), File: string(nodetest.File(t, good))})
	nodetest.WantBadInput(t, err, "there is no cases")
}
