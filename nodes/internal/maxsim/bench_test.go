package maxsim

import (
	"fmt"
	"math/rand/v2"
	"testing"
)

func BenchmarkSearch(b *testing.B) {
	for _, dim := range []int{384, 4096} {
		b.Run(fmt.Sprint(dim), func(b *testing.B) {
			rng := rand.New(rand.NewPCG(1, 1))
			value := func(j int) float64 { return float64(j%3) + (rng.Float64()-0.5)*float64(1+9*min(1, 16/(j+1))) }
			queries, docs := texts(rng, 100, 24, dim, value), texts(rng, 7700*384/dim, 24, dim, value)
			for b.Loop() {
				if _, err := Search(b.Context(), queries, docs, nil, len(docs.IDs)/38); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}
