// Package mat holds the float32 kernels behind MaxSim, the MLP and LSA.
//
// Every kernel has a portable form, which defines the order of its arithmetic.
// The assembly forms keep that order, so a result has the same bits on any CPU
// and on any number of cores.
package mat

import (
	"context"
	"fmt"
	"sync"

	"colieeflow/nodes/internal/par"
)

// A Matrix is a view of a slice. Copies, T and Slice share its numbers.
type Matrix struct {
	Rows, Cols int
	// Data holds the rows one after another, unless the view comes from T.
	Data []float32

	down, across int // the distance to the next row, and to the next column
}

// New returns a matrix of zeros.
func New(rows, cols int) Matrix { return Of(rows, cols, make([]float32, rows*cols)) }

// Of views the start of data as rows laid one after another.
func Of(rows, cols int, data []float32) Matrix {
	return Matrix{Rows: rows, Cols: cols, Data: data[:rows*cols], down: cols, across: 1}
}

// T returns the transposed view, which can be an operand but not a result.
func (m Matrix) T() Matrix {
	return Matrix{Rows: m.Cols, Cols: m.Rows, Data: m.Data, down: m.across, across: m.down}
}

// At returns one element.
func (m Matrix) At(i, j int) float32 { return m.Data[i*m.down+j*m.across] }

// Row returns one row of a matrix that is not transposed.
func (m Matrix) Row(i int) []float32 { return m.Data[i*m.down:][:m.Cols] }

// Slice returns the view of rows from to to.
func (m Matrix) Slice(from, to int) Matrix {
	if m.Rows = to - from; m.Rows == 0 || m.Cols == 0 {
		m.Data = nil
		return m
	}
	m.Data = m.Data[from*m.down : (to-1)*m.down+(m.Cols-1)*m.across+1]
	return m
}

// Mul sets c to a·b on one core. c must not overlap a or b.
func Mul(c, a, b Matrix) {
	clear(c.Data)
	MulAdd(c, a, b)
}

// ParMul is Mul on all cores, each taking some rows of c.
func ParMul(ctx context.Context, c, a, b Matrix) error {
	const rows = 2 * blockRows
	checkShapes(c, a, b)
	return par.For(ctx, (c.Rows+rows-1)/rows, func(i int) error {
		from, to := i*rows, min(c.Rows, (i+1)*rows)
		Mul(c.Slice(from, to), a.Slice(from, to), b)
		return nil
	})
}

// MulAdd adds a·b to c on one core. c must not overlap a or b.
func MulAdd(c, a, b Matrix) { active().mulAdd(c, a, b) }

// A panel of b stays in the first cache while a block of a passes from the second.
const (
	blockRows  = 120
	blockDepth = 256
	blockCols  = 256
	narrow     = 16 // the columns of a tile
	wide       = 32 // the columns of an AVX-512 tile
)

type scratch struct {
	panels [blockDepth * blockCols]float32
	edge   [blockRows * narrow]float32
}

var scratches = sync.Pool{New: func() any { return new(scratch) }}

// checkShapes stands in for the bounds checks that assembly lacks.
func checkShapes(c, a, b Matrix) {
	fits := func(m Matrix) bool {
		return m.Rows == 0 || m.Cols == 0 || (m.Rows-1)*m.down+(m.Cols-1)*m.across < len(m.Data)
	}
	if a.Cols != b.Rows || c.Rows != a.Rows || c.Cols != b.Cols || c.across != 1 || !fits(a) || !fits(b) || !fits(c) {
		panic(fmt.Sprintf("mat: %d×%d times %d×%d does not fit %d×%d", a.Rows, a.Cols, b.Rows, b.Cols, c.Rows, c.Cols))
	}
}

func (ks *kernels) mulAdd(c, a, b Matrix) {
	checkShapes(c, a, b)
	s := scratches.Get().(*scratch)
	defer scratches.Put(s)
	for j := 0; j < c.Cols; j += blockCols {
		for p := 0; p < a.Cols; p += blockDepth {
			ks.block(s, c, a, b, p, min(blockDepth, a.Cols-p), j, min(j+blockCols, c.Cols))
		}
	}
}

// block adds the terms p to p+depth to the columns from to to of c.
func (ks *kernels) block(s *scratch, c, a, b Matrix, p, depth, from, to int) {
	for i := 0; i < c.Rows; i += blockRows {
		rows, left := min(blockRows, c.Rows-i), &a.Data[i*a.down+p*a.across]
		for j := from; j < to; {
			tile, width := ks.tile, narrow
			if ks.wideTile != nil && to-j >= wide {
				tile, width = ks.wideTile, wide
			}
			cols := min(width, to-j)
			panel, stride := b.Data[p*b.down+j*b.across:], b.down
			if b.across != 1 || cols < width || b.down > 4*narrow {
				panel, stride = s.panels[(j-from)*depth:][:depth*width], width
				if i == 0 {
					pack(panel, width, b, p, j, cols)
				}
			}
			out := c.Data[i*c.down+j:]
			if cols == width {
				tile(rows, depth, left, a.down, a.across, &panel[0], stride, &out[0], c.down)
			} else {
				copyRows(s.edge[:], narrow, out, c.down, rows, cols)
				tile(rows, depth, left, a.down, a.across, &panel[0], stride, &s.edge[0], narrow)
				copyRows(out, c.down, s.edge[:], narrow, rows, cols)
			}
			j += cols
		}
	}
}

// pack copies part of b, from row p and column j, into rows of the given width.
func pack(panel []float32, width int, b Matrix, p, j, cols int) {
	if cols < width {
		clear(panel)
	}
	if b.across == 1 {
		copyRows(panel, width, b.Data[p*b.down+j:], b.down, len(panel)/width, cols)
		return
	}
	for col := range cols {
		for row, x := range b.Data[p+(j+col)*b.across:][:len(panel)/width] {
			panel[row*width+col] = x
		}
	}
}

func copyRows(dst []float32, dstStride int, src []float32, srcStride, rows, cols int) {
	for i := range rows {
		copy(dst[i*dstStride:][:cols], src[i*srcStride:])
	}
}
