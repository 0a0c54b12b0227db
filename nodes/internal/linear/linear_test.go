package linear

import (
	"math"
	"math/rand/v2"
	"testing"
)

// Two features set the odds, and each example also has one of its own.
func TestFitRecoversRatesWithoutLeaking(t *testing.T) {
	rng, rates := rand.New(rand.NewPCG(1, 2)), []float64{0.2, 0.9}
	examples := make([]Example, 4000)
	for i := range examples {
		// Each example has a twin in its group, which must not give its label away.
		if examples[i] = examples[max(0, i-1)]; i%2 == 0 {
			kind := rng.IntN(2)
			examples[i] = Example{Row{uint32(kind), uint32(2 + i)}, rng.Float64() < rates[kind], uint64(i / 2)}
		}
	}
	m, heldOut, err := Fit(t.Context(), examples, 1)
	if err != nil {
		t.Fatal(err)
	}
	for kind, want := range rates {
		if got := float64(Sigmoid(m.Logit(Row{uint32(kind), Size - 1}))); math.Abs(got-want) > 0.1 {
			t.Errorf("feature %d gives %.2f, want about %.1f", kind, got, want)
		}
	}
	for i, e := range examples {
		if (heldOut[i] > 0) != (e.Row[0] == 1) {
			t.Fatalf("example %d, %+v, is held out at %.2f: its own label has leaked", i, e, heldOut[i])
		}
	}
}
