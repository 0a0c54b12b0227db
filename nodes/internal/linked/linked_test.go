package linked_test

import (
	"testing"

	"pgregory.net/rapid"

	"colieeflow/nodes/internal/linked"
)

func TestAgainstRelabelling(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		const size = 12
		sets, least := linked.Sets[int]{}, [size]int{}
		for i := range least {
			least[i] = i
		}
		for _, link := range rapid.SliceOf(rapid.IntRange(0, size*size-1)).Draw(t, "links") {
			sets.Link(link/size, link%size)
			a, b := least[link/size], least[link%size]
			for i, l := range least {
				if l == max(a, b) {
					least[i] = min(a, b)
				}
			}
		}
		for i, want := range least {
			if got := sets.Least(i); got != want {
				t.Fatalf("the least of %d is %d, want %d", i, got, want)
			}
		}
	})
}
