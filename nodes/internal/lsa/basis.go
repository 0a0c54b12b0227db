// Package lsa finds the leading singular vectors of a sparse matrix.
package lsa

import (
	"context"
	"errors"
	"math"
	"math/rand/v2"

	dense "gonum.org/v1/gonum/mat"

	"colieeflow/nodes/internal/lex"
	"colieeflow/nodes/internal/mat"
	"colieeflow/nodes/internal/par"
)

// spare vectors are carried along, because the last ones converge slowest.
const spare = 16

// Basis returns orthonormal columns that approach the first dim right singular
// vectors, or fewer when the rank is lower. It is randomised subspace iteration
// (Halko, Martinsson and Tropp 2011).
func Basis(ctx context.Context, rows [][]lex.Count, cols, dim, iterations int, seed uint64) (mat.Matrix, error) {
	columns := make([][]lex.Count, cols)
	for i, row := range rows {
		for _, c := range row {
			columns[c.ID] = append(columns[c.ID], lex.Count{ID: uint32(i), N: c.N})
		}
	}
	width := min(dim+spare, cols, len(rows))
	byRow, raw, basis := mat.New(len(rows), width), mat.New(cols, width), mat.New(cols, width)
	rng := rand.New(rand.NewPCG(seed, 0))
	for i := range byRow.Data {
		byRow.Data[i] = rng.Float32() - 0.5
	}
	for i := 0; ; i++ {
		raw = mat.Of(cols, byRow.Cols, raw.Data)
		err := multiply(ctx, raw, columns, byRow)
		if i == iterations {
			width = dim
		}
		if err == nil {
			basis, err = orthonormalise(ctx, basis.Data[:cap(basis.Data)], raw, width)
		}
		if err != nil {
			return mat.Matrix{}, err
		}
		if i == iterations {
			// Once more, for what the first pass lost to rounding.
			return orthonormalise(ctx, raw.Data, basis, dim)
		}
		byRow = mat.Of(len(rows), basis.Cols, byRow.Data)
		if err := multiply(ctx, byRow, rows, basis); err != nil {
			return mat.Matrix{}, err
		}
	}
}

// Project sets out to the sum of the rows of m that bag names, each times its weight.
func Project(out []float32, bag []lex.Count, m mat.Matrix) {
	clear(out)
	for _, c := range bag {
		mat.Axpy(c.N, m.Row(int(c.ID)), out)
	}
}

func multiply(ctx context.Context, out mat.Matrix, sparse [][]lex.Count, m mat.Matrix) error {
	return par.For(ctx, len(sparse), func(i int) error {
		Project(out.Row(i), sparse[i], m)
		return nil
	})
}

// orthonormalise returns, in space, the leading left singular vectors of m.
func orthonormalise(ctx context.Context, space []float32, m mat.Matrix, most int) (mat.Matrix, error) {
	n := m.Cols
	gram := mat.New(n, n)
	if err := mat.ParMul(ctx, gram, m.T(), m); err != nil {
		return m, err
	}
	wide := make([]float64, n*n)
	for i, x := range gram.Data {
		wide[i] = float64(x)
	}
	var eigen dense.EigenSym
	if !eigen.Factorize(dense.NewSymDense(n, wide), true) {
		return m, errors.New("the eigenvalues did not converge")
	}
	var vectors dense.Dense
	eigen.VectorsTo(&vectors)
	values := eigen.Values(nil) // ascending
	rank := 0
	for rank < min(most, n) && values[n-1-rank] > 1e-7*values[n-1] {
		rank++
	}
	turn := mat.New(n, rank)
	for i := range n {
		for j := range rank {
			turn.Row(i)[j] = float32(vectors.At(i, n-1-j) / math.Sqrt(values[n-1-j]))
		}
	}
	out := mat.Of(m.Rows, rank, space)
	return out, mat.ParMul(ctx, out, m, turn)
}
