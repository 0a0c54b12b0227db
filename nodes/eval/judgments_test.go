package eval

import (
	"math"
	"testing"

	"colieeflow/nodes/ir"
)

func checkValues(t *testing.T, m ir.Metrics, want map[string]float64) {
	t.Helper()
	if len(m.Items) != len(want) {
		t.Errorf("%d metrics, want %d", len(m.Items), len(want))
	}
	for _, item := range m.Items {
		if math.Abs(item.Value()-want[item.Name]) > 1e-12 {
			t.Errorf("%s is %g, want %g", item.Name, item.Value(), want[item.Name])
		}
	}
}

func TestJudgmentsPoolClaims(t *testing.T) {
	yes, no := ir.Ruling{Accepted: true}, ir.Ruling{}
	n := Judgments{
		Judgments: ir.Judgments{Cases: []ir.Judgment{
			{ID: "a", Tort: true, Claims: []ir.Claim{{ID: "0"}, {ID: "1"}, {ID: "0", Defendant: true}}, Rulings: []ir.Ruling{yes, yes, no}},
			{ID: "b", Claims: []ir.Claim{{ID: "0"}, {ID: "0", Defendant: true}, {ID: "1", Defendant: true}}, Rulings: []ir.Ruling{yes, yes, yes}},
			{ID: "c"},
			{ID: "dropped from the labels", Tort: true},
		}},
		Labels: ir.Outcomes{Cases: []ir.Outcome{
			{ID: "a", Tort: true, Claims: []string{"P1", "P0", "D0"}, Accepted: []bool{false, true, true}},
			{ID: "b", Tort: true, Claims: []string{"P0", "D0", "D1"}, Accepted: []bool{false, true, true}},
			{ID: "c"},
		}},
	}
	m, err := n.Run(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	checkValues(t, m, map[string]float64{"accuracy": 2. / 3, "f1": 6. / 9, "precision": 3. / 5, "recall": 3. / 4, "f1_plaintiff": 2. / 4, "f1_defendant": 4. / 5})

	n.Labels.Cases[0].Claims[0] = "P9"
	if _, err := n.Run(t.Context()); err == nil {
		t.Error("labels of other claims were accepted")
	}
}

func TestConflictsMacroF1(t *testing.T) {
	n := Conflicts{Threshold: 0.5}
	for i, confidence := range []float32{0.9, 0.5, 0.8, 0.7, 0.1, 0.2, 0.3} {
		n.Pairs.Items = append(n.Pairs.Items, ir.Pair{Conflict: i < 2})
		n.Conflicts.Cases = append(n.Conflicts.Cases, ir.ConflictTable{ID: ir.PairID(i), Columns: 1, Confidence: []float32{confidence}})
	}
	m, err := n.Run(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	checkValues(t, m, map[string]float64{"macro_f1": (2./5 + 6./9) / 2, "majority_macro_f1": (0 + 10./12) / 2, "f1": 2. / 5, "accuracy": 4. / 7})
}
