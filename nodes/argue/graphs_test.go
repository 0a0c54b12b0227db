package argue

import (
	"cmp"
	"math"
	"slices"
	"testing"

	"pgregory.net/rapid"
)

// Round values give ties, among them between one flip and two (0.9 is 0.75 twice).
var confidences = rapid.OneOf(rapid.SampledFrom([]float64{0, 1, 0.5, 0.25, 0.75, 0.9, 0.6}), rapid.Float64Range(0.001, 0.999))

// probability multiplies out the graph that holds the attacks in the mask.
func probability(confidence []float64, mask int) float64 {
	p := 1.0
	for i, c := range confidence {
		if mask>>i&1 == 0 {
			c = 1 - c
		}
		p *= c
	}
	return p
}

func maskOf(confidence []float64, g graph) (mask int) {
	for i, c := range confidence {
		if likely(c) != slices.Contains(g.flips, i) {
			mask |= 1 << i
		}
	}
	return mask
}

func TestTopGraphsEqualBruteForce(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		n := 14 - rapid.IntRange(0, 14).Draw(t, "fewer")
		confidence := rapid.SliceOfN(confidences, n, n).Draw(t, "confidence")
		k := rapid.SampledFrom([]int{5, 1, 40, 1 << 15}).Draw(t, "k")
		var want []float64
		for mask := range 1 << n {
			if p := probability(confidence, mask); p > 0 {
				want = append(want, p)
			}
		}
		slices.SortFunc(want, func(a, b float64) int { return cmp.Compare(b, a) })
		want = want[:min(k, len(want))]
		total := 0.0
		for _, p := range want {
			total += p
		}

		got := topGraphs(confidence, k)
		if len(got) != len(want) {
			t.Fatalf("%d graphs, want %d", len(got), len(want))
		}
		seen := map[int]bool{}
		for i, w := range weights(got) {
			mask := maskOf(confidence, got[i])
			if p := probability(confidence, mask); seen[mask] || math.Abs(p/want[i]-1) > 1e-9 || math.Abs(w*total/p-1) > 1e-9 {
				t.Fatalf("graph %d is %b (seen %v) with probability %g and weight %g, want %g and %g", i, mask, seen[mask], p, w, want[i], want[i]/total)
			}
			seen[mask] = true
		}
	})
}

func TestEqualGraphsComeInAFixedOrder(t *testing.T) {
	var got [][]int
	for _, g := range topGraphs([]float64{0.5, 1, 0.5, 0.5}, 6) {
		got = append(got, g.flips)
	}
	if want := [][]int{nil, {0}, {2}, {3}, {0, 2}, {0, 3}}; !slices.EqualFunc(got, want, slices.Equal) {
		t.Errorf("flips %v, want %v", got, want)
	}
}

func TestWeightsSurviveUnderflow(t *testing.T) {
	got := weights(topGraphs(slices.Repeat([]float64{0.75}, 10000), 4))
	for i, want := range []float64{0.5, 1. / 6, 1. / 6, 1. / 6} {
		if math.Abs(got[i]-want) > 1e-12 {
			t.Fatalf("weights %v", got)
		}
	}
}
