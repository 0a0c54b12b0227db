package load

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"colieeflow/engine"
	"colieeflow/nodes/ir"
)

func TestPairs(t *testing.T) {
	path := filepath.Join(t.TempDir(), "pairs.tsv")
	want := []ir.Pair{{A: `a "b"`, B: "c", Conflict: true}, {A: "d", B: "e"}}
	for text, fault := range map[string]string{
		"t1\tt2\ttype\n\"a \"\"b\"\"\"\tc\t1\nd\te\t0\n":   "",
		"\ufeffa \"b\"\tc\tTRUE\t\r\n\r\nd \te\t0.0\t\r\n": "",
		"a\tb\t2\n":              `:1: the third column is "2"`,
		"a\tb\t1\nc\td\tyes\n":   `:2: the third column is "yes"`,
		"t1,t2,type\na,b,1\n":    ":1: the line needs two arguments and a label",
		"t1\tt2\ttype\na\t\t1\n": ":2: the line needs two arguments and a label",
		"t1\tt2\ttype\n":         "no pairs",
	} {
		if err := os.WriteFile(path, []byte(text), 0o644); err != nil {
			t.Fatal(err)
		}
		got, err := Pairs{File: engine.Path(path)}.Run(t.Context())
		if fault == "" && (err != nil || !slices.Equal(got.Items, want)) || fault != "" && (err == nil || !strings.Contains(err.Error(), fault)) {
			t.Errorf("%q gave %v, %v", text, got.Items, err)
		}
	}
}
