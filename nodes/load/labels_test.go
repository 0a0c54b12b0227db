package load_test

import (
	"reflect"
	"strings"
	"testing"

	"colieeflow/nodes/internal/nodetest"
	"colieeflow/nodes/load"
)

func TestBothShapesOfLabels(t *testing.T) {
	docs := nodetest.Docs("001", "002", "005", "009")
	for _, content := range []string{
		`{"009.txt": [], "001.txt": ["005.txt", "002.txt", "005.txt"]}`,
		`{"001": "002.txt, 005.TXT", "009": ""}`,
	} {
		labels, notes := nodetest.Run(t, load.Labels{File: nodetest.File(t, content), Docs: &docs})
		if !reflect.DeepEqual(labels, nodetest.Labels("001 002 005; 009")) || !strings.HasSuffix(notes, "wrong: 009") {
			t.Errorf("%s: got %v, notes %q", content, labels, notes)
		}
	}
}

func TestBadLabels(t *testing.T) {
	docs := nodetest.Docs("001", "002")
	for content, want := range map[string]string{
		"{\"001\": [\n\"002\",\n\"007.txt\"]}":          `:3: unknown case "007"`,
		"{\n\"008\": [\"002\"]}":                        `:2: unknown case "008"`,
		`{"001": ["2"]}`:                                `did you mean "002"`,
		"{\"001\": [\"002\"],\n\"001.txt\": [\"002\"]}": ":2: query 001 is already listed on line 1",
		`{"001": "002.txt; 001.txt"}`:                   "put commas between them",
		`{"001": [2]}`:                                  "a JSON number, where a string",
		`{"001": []}`:                                   "holds no labels",
		`["001"]`:                                       "must be a JSON object",
		"{\"001\": [\"002\"],\n}":                       ":2: not valid JSON",
	} {
		_, err := load.Labels{File: nodetest.File(t, content), Docs: &docs}.Run(t.Context())
		nodetest.WantBadInput(t, err, want)
	}
}

func TestQueriesAreTheListedCases(t *testing.T) {
	docs := nodetest.Docs("a", "b", "c", "d")
	for _, content := range []string{`{"d.txt": [], "c": ["a"], "b": []}`, `["d", "b.txt", "c", "b"]`} {
		got, _ := nodetest.Run(t, load.Queries{Docs: docs, File: nodetest.File(t, content), Limit: 2})
		if !reflect.DeepEqual(got, nodetest.Docs("b", "c")) {
			t.Errorf("%s: got %v", content, got)
		}
	}
	_, err := load.Queries{Docs: docs, File: nodetest.File(t, "{\"a\": [],\n\"z\": []}")}.Run(t.Context())
	nodetest.WantBadInput(t, err, `:2: unknown case "z"`)
}
