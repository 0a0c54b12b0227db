package fuse

import (
	"strings"
	"testing"

	"colieeflow/nodes/internal/nodetest"
	"colieeflow/nodes/ir"
)

func members(t *testing.T, weights []float64, rankings ...string) Members {
	m := Members{Weights: weights}
	for _, text := range rankings {
		m.Rankings = append(m.Rankings, nodetest.Ranking(t, text))
	}
	return m
}

func TestSum(t *testing.T) {
	for name, c := range map[string]struct {
		normalise string
		members   Members
		want      string
	}{
		"equation 4":                  {"none", members(t, []float64{0.5, 1, 1.5}, "q a=0.8 b=0.6", "q a=0.1 b=0.9", "q a=0.2 b=0.4"), "q b=1.8 a=0.8"},
		"min-max":                     {"minmax", members(t, nil, "q a=30 b=20 c=10", "q b=-1 c=-2 d=-5"), "q b=1.5 a=1 c=0.75 d=0"},
		"z-score":                     {"zscore", members(t, nil, "q a=3 b=2 c=1", "q b=9 c=7"), "q b=1 a=0.2247 c=-2.225"},
		"z-score of tiny scores":      {"zscore", members(t, nil, "q a=3e-200 b=1e-200"), "q a=1 b=-1"},
		"absent from positive scores": {"none", members(t, nil, "q a=1 b=1", "q a=5 c=4"), "q a=6 c=4 b=1"},
		"absent from negative scores": {"none", members(t, nil, "q a=1 b=1 c=1", "q a=-1 b=-3"), "q a=0 c=-2 b=-2"},
		"absent from one negative":    {"none", members(t, nil, "q a=1 b=1", "q a=-4"), "q a=-3 b=-4"},
		"absent from one min-max":     {"minmax", members(t, nil, "q a=1 b=1", "q a=-4"), "q a=2 b=1"},
		"absent from one z-score":     {"zscore", members(t, nil, "q a=1 b=1", "q a=-4"), "q a=0 b=-1"},
		"a weight of 0":               {"none", members(t, []float64{0, 2}, "q z=9; r z=9", "q a=1"), "q a=2"},
		"an empty list":               {"minmax", members(t, nil, "q; r", "q a=2 b=1; r"), "q a=1 b=0; r"},
	} {
		t.Run(name, func(t *testing.T) {
			got, _ := nodetest.Run(t, Sum{Members: c.members, Normalise: c.normalise})
			nodetest.WantRanking(t, got, c.want)
		})
	}
}

func TestRRF(t *testing.T) {
	m := members(t, []float64{1, 2}, "q a=9 b=8 c=7; r a=1", "q c=0.2 a=0.1")
	m.Depth = 2
	got, notes := nodetest.Run(t, RRF{Members: m, K: 1})
	nodetest.WantRanking(t, got, "q c=1.25 a=1.167; r a=0.5")
	if !strings.Contains(notes, "not every ranking has all 2 queries") {
		t.Errorf("notes: %q", notes)
	}
}

func TestWeightsAreChecked(t *testing.T) {
	for want, weights := range map[string][]float64{"1 weights for 2": {1}, "below 0": {1, -1}, "every weight": {0, 0}} {
		if err := (Members{Rankings: make([]ir.Ranking, 2), Weights: weights}).Check(); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%v: got %v, want %q", weights, err, want)
		}
	}
}
