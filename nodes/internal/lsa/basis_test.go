package lsa

import (
	"math"
	"math/rand/v2"
	"testing"

	dense "gonum.org/v1/gonum/mat"

	"colieeflow/nodes/internal/lex"
)

func TestBasisAgreesWithAFullSVD(t *testing.T) {
	for _, c := range []struct{ rows, dim, want int }{{200, 8, 8}, {5, 8, 5}} {
		const cols = 120
		rng := rand.New(rand.NewPCG(1, 2))
		rows, full := make([][]lex.Count, c.rows), dense.NewDense(c.rows, cols, nil)
		for i := range rows {
			for j := range cols {
				if j%8 == i%8 || rng.IntN(10) == 0 {
					x := rng.Float32()
					rows[i] = append(rows[i], lex.Count{ID: uint32(j), N: x})
					full.Set(i, j, float64(x))
				}
			}
		}
		basis, err := Basis(t.Context(), rows, cols, c.dim, 6, 1)
		if err != nil || basis.Cols != c.want {
			t.Fatal(basis.Cols, err)
		}
		var svd dense.SVD
		var v dense.Dense
		svd.Factorize(full, dense.SVDThin)
		svd.VTo(&v)
		// Two orthonormal bases span one space when their projections are equal.
		for a := range cols {
			for b := range cols {
				diff := 0.0
				for k := range c.want {
					diff += float64(basis.At(a, k)*basis.At(b, k)) - v.At(a, k)*v.At(b, k)
				}
				if math.Abs(diff) > 1e-3 {
					t.Fatalf("%+v: the projections differ by %g", c, diff)
				}
			}
		}
	}
}
