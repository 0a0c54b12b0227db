package ir

import (
	"io"
	"math"
	"strings"
	"testing"
)

func TestFeaturesExport(t *testing.T) {
	table := Features{Names: []string{"a.x", `b."y"`}, Blocks: []Block{
		{Query: "q", Docs: []string{"d", "e\n"}, X: []float32{0.1, -2, 1e-9, 3e20}},
		{Query: "r", Docs: []string{""}, X: []float32{0, 1}},
	}}
	const want = `{"query":"q","doc":"d","features":{"a.x":0.1,"b.\"y\"":-2}}
{"query":"q","doc":"e\n","features":{"a.x":1e-09,"b.\"y\"":3e+20}}
{"query":"r","features":{"a.x":0,"b.\"y\"":1}}
`
	var got strings.Builder
	if err := table.Export(&got); err != nil || got.String() != want {
		t.Errorf("got %s, %v", &got, err)
	}
	table.Blocks[1].X[0] = float32(math.NaN())
	if err := table.Export(io.Discard); err == nil || !strings.Contains(err.Error(), "a.x is NaN") {
		t.Errorf("NaN gave %v", err)
	}
}
