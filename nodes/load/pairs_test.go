package load

import (
	"slices"
	"strings"
	"testing"

	"colieeflow/nodes/internal/nodetest"
	"colieeflow/nodes/ir"
)

func TestPairs(t *testing.T) {
	want := []ir.Pair{{A: `a "b"`, B: "c", Conflict: true}, {A: "d", B: "e"}}
	for _, text := range []string{
		"t1\tt2\ttype\n\"a \"\"b\"\"\"\tc\t1\nd\te\t0\n",
		"\ufeffa \"b\"\tc\tTRUE\t\r\n\r\nd \te\t0.0\t\r\n",
		"Type\tid\tT2\tT1\n1\t7\tc\ta \"b\"\n0\t8\te\td",
	} {
		if got, _ := nodetest.Run(t, Pairs{Usual: nodetest.File(t, text)}); !slices.Equal(got.Items, want) {
			t.Errorf("%q gave %v", text, got.Items)
		}
	}
	if got, notes := nodetest.Run(t, Pairs{Otherwise: &ir.Pairs{Items: want}}); !slices.Equal(got.Items, want) || !strings.Contains(notes, "stand in") {
		t.Errorf("no file gave %v and the notes %q", got.Items, notes)
	}
	for text, fault := range map[string]string{
		"a\tb\t1\nc\td\t2\n":     `:2: the label is "2"`,
		"a\tb\t1\t0\n":           ":1: the line needs two arguments and a label",
		"t1,t2,type\na,b,1\n":    ":1: the line needs two arguments and a label",
		"t1\tt2\ttype\na\t\t1\n": ":2: the line needs two arguments and a label",
		"t1\tt2\ttype\n":         "no pairs",
	} {
		_, err := Pairs{File: nodetest.File(t, text)}.Run(t.Context())
		nodetest.WantBadInput(t, err, fault)
	}
}
