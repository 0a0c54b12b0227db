package maxsim

import (
	"fmt"
	"math"
	"math/rand/v2"
	"reflect"
	"slices"
	"strings"
	"testing"

	"colieeflow/nodes/ir"
)

// texts makes n texts of up to most vectors, from a source of values.
func texts(rng *rand.Rand, n, most, dim int, value func(j int) float64) ir.Vectors {
	v := ir.Vectors{Dim: dim, Starts: []int{0}}
	for i := range n {
		rows := rng.IntN(most + 1)
		v.IDs, v.Starts = append(v.IDs, fmt.Sprintf("%05d", i)), append(v.Starts, v.Starts[i]+rows)
		for j := range rows * dim {
			v.Data = append(v.Data, float32(value(j%dim)))
		}
	}
	return v
}

func randomPool(rng *rand.Rand, queries, docs ir.Vectors, share float64) ir.Pool {
	pool, allowed := ir.Pool{Docs: docs.IDs}, make([]bool, len(docs.IDs))
	for _, id := range queries.IDs {
		for d := range allowed {
			allowed[d] = rng.Float64() < share
		}
		pool.Rows = append(pool.Rows, ir.NewPoolRow(id, allowed))
	}
	return pool
}

func TestSearchMatchesBruteForce(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 1))
	const dim, k = 70, 7
	value := func(int) float64 { return rng.NormFloat64() }
	queries, docs := texts(rng, 40, 20, dim, value), texts(rng, 60, 20, dim, value)
	pool := randomPool(rng, queries, docs, 0.7)
	lists, err := Search(t.Context(), queries, docs, pool, k)
	if err != nil {
		t.Fatal(err)
	}
	for q, list := range lists {
		var want []ir.Hit
		for d, id := range docs.IDs {
			hit := ir.Hit{ID: id}
			for a := range slices.Chunk(queries.Rows(q), dim) {
				best := math.Inf(-1)
				for b := range slices.Chunk(docs.Rows(d), dim) {
					dot := 0.0
					for j := range a {
						dot += float64(a[j]) * float64(b[j])
					}
					best = max(best, dot)
				}
				hit.Score += best
			}
			if pool.Rows[q].Has(d) && chunks(docs, d) > 0 && chunks(queries, q) > 0 {
				want = append(want, hit)
			}
		}
		slices.SortFunc(want, ir.CompareHits)
		if !slices.EqualFunc(list.Hits, want[:min(k, len(want))], func(a, b ir.Hit) bool { return a.ID == b.ID && math.Abs(a.Score-b.Score) < 1e-4 }) {
			t.Fatalf("query %d: got %v, want %v", q, list.Hits, want)
		}
	}
}

func TestScreeningChangesNothing(t *testing.T) {
	rng := rand.New(rand.NewPCG(2, 2))
	for name, value := range map[string]func(j int) float64{
		"spread":         func(int) float64 { return rng.NormFloat64() },
		"bunched":        func(j int) float64 { return float64(j%5) + 0.01*rng.NormFloat64() },
		"down to ulps":   func(j int) float64 { return float64(j%5) + 1e-6*rng.NormFloat64() },
		"long tails":     func(int) float64 { return math.Pow(rng.NormFloat64(), 7) },
		"one big column": func(j int) float64 { return rng.NormFloat64() * float64(1+300*(1-min(j, 1))) },
		"ties":           func(int) float64 { return float64(rng.IntN(8) / 7) },
		"zeros":          func(int) float64 { return 0 },
		"tiny":           func(int) float64 { return 1e-21 * rng.NormFloat64() },
		"large":          func(int) float64 { return 1e8 * rng.NormFloat64() },
		"huge":           func(int) float64 { return 1e17 * rng.NormFloat64() },
	} {
		for _, dim := range []int{1, 2, 3, 8, 65, 200} {
			queries, docs := texts(rng, 6, 1+rng.IntN(70), dim, value), texts(rng, 70, 1+rng.IntN(12), dim, value)
			var pool ir.Candidates
			if rng.IntN(2) == 0 {
				pool = randomPool(rng, queries, docs, rng.Float64())
			}
			s, err := newSearch(t.Context(), queries, docs, pool, 1+rng.IntN(1+rng.IntN(80)))
			if err != nil {
				t.Fatal(err)
			}
			want, err1 := s.run(t.Context(), nil)
			either, err2 := newScreener(t.Context(), s)
			if err1 != nil || err2 != nil || (either == nil) != (name == "huge") {
				t.Fatalf("%s: screened %v, errors %v and %v", name, either != nil, err1, err2)
			}
			if either == nil {
				continue
			}
			words, _ := either.words()
			for screen, x := range map[string]*screener{"bytes": {first: either.first}, "words": {first: words}, "either": either} {
				if got, err := s.run(t.Context(), x); err != nil || !reflect.DeepEqual(got, want) {
					t.Fatalf("%s, %d dimensions, %s (%v):\ngot  %v\nwant %v", name, dim, screen, err, got, want)
				}
			}
		}
	}
}

func TestErrors(t *testing.T) {
	one := func(id string, x float32) ir.Vectors {
		return ir.Vectors{Dim: 1, IDs: []string{id}, Starts: []int{0, 1}, Data: []float32{x}}
	}
	other := one("d", 1)
	other.Space = "other"
	for want, s := range map[string]search{
		"different spaces":     {docs: other},
		"q is not in the pool": {docs: one("d", 1), pool: ir.Pool{}},
		"d: the score is NaN":  {docs: one("d", float32(math.NaN()))},
		"d: the score is -Inf": {docs: one("d", -math.MaxFloat32)},
	} {
		if _, err := Search(t.Context(), one("q", 2), s.docs, s.pool, 1); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func TestNaNIsNeverScreenedAway(t *testing.T) {
	rng := rand.New(rand.NewPCG(3, 3))
	value := func(int) float64 { return rng.NormFloat64() }
	for side := range 2 {
		sides := [2]ir.Vectors{texts(rng, 60, 20, 8, value), texts(rng, 300, 20, 8, value)}
		sides[side].Data[len(sides[side].Data)-1] = float32(math.NaN())
		if _, err := Search(t.Context(), sides[0], sides[1], nil, 1); err == nil {
			t.Errorf("a NaN on side %d gave no error", side)
		}
	}
}
