package filter

import (
	"testing"

	"colieeflow/nodes/ir"
)

func TestEarlier(t *testing.T) {
	n := Earlier{
		Examples: ir.NewDocs([]ir.Doc{{ID: "a", Year: 2017}, {ID: "b", Year: 2018}, {ID: "c", Year: 2019}}),
		Answers:  ir.NewAnswers([]ir.Answer{{Query: "a"}, {Query: "b"}, {Query: "c"}}),
	}
	for _, c := range []struct {
		years   [2]int
		enabled bool
		kept    int
	}{{[2]int{2019, 2018}, true, 1}, {[2]int{2019, 0}, true, 2}, {[2]int{}, true, 3}, {[2]int{2018}, false, 3}, {[2]int{2017}, true, 0}} {
		n.Queries, n.Enabled = ir.NewDocs([]ir.Doc{{ID: "x", Year: c.years[0]}, {ID: "y", Year: c.years[1]}}), c.enabled
		if got, err := n.Run(t.Context()); len(got.Items) != c.kept || (err != nil) != (c.kept == 0) {
			t.Errorf("%+v keeps %v, %v", c, got.Items, err)
		}
	}
	n.Queries = ir.NewDocs([]ir.Doc{{ID: "c"}, {ID: "b", Text: "another question"}})
	if got, err := n.Run(t.Context()); len(got.Items) != 2 || err != nil {
		t.Errorf("an undated copy of c keeps %v, %v", got.Items, err)
	}
}
