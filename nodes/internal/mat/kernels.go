package mat

import (
	"math/rand/v2"
	"slices"
	"sync"
)

//go:generate go run -C gen . -out ../kernels_amd64.s -stubs ../stubs_amd64.go -pkg mat

// A tileFunc adds a·b to c, where a is rows × depth and b is one tile wide.
// Strides count elements, and neither rows nor depth is 0.
type tileFunc func(rows, depth int, a *float32, down, across int, b *float32, bDown int, c *float32, cDown int)

// kernels is the inner loops for one instruction set.
type kernels struct {
	span
	name           string
	tile, wideTile tileFunc // wideTile may be nil
	raiseToSum     func(most, rows *float32, which []uint32, weights []float32)
	dot            func(x, y []float32) float32
	axpy           func(a float32, x, y []float32)
	gate           func(x, by []float32)
	adam           func(params, grads, mean, square []float32, step *adamStep)
	extent         func(x []float32) (top, square float32)
	toBytes        func(q []byte, x []float32, inverse, scale float32)
	bytes, words   intFunc
	contest        func(n int, near *uint32, products *float32, rows, contest *float32, a, b float32)
	fastIntegers   bool
}

// active returns the fastest kernels that this CPU has and that pass a trial
// against the portable ones: no one machine can test every instruction set.
var active = sync.OnceValue(func() *kernels { return choose(supported()) })

func choose(offered []kernels) *kernels {
	for _, ks := range offered {
		if ks.passes() {
			return &ks
		}
	}
	return &portable
}

func (ks *kernels) passes() bool {
	reference := portable
	reference.span = ks.span
	return slices.Equal(ks.trial(), reference.trial())
}

// trial runs each kernel through all of its branches, and returns the results.
func (ks *kernels) trial() []float32 {
	const rows, depth, cols = 14, 9, wide + narrow + 3
	rng := rand.New(rand.NewPCG(1, 2))
	random := func(n int) []float32 {
		x := make([]float32, n)
		for i := range x {
			x[i] = rng.Float32() - 0.5
		}
		return x
	}
	c, a, b := Of(rows, cols, random(rows*cols)), random(rows*depth), Of(depth, cols, random(depth*cols))
	ks.mulAdd(c, Of(rows, depth, a), b)
	ks.mulAdd(c, Of(depth, rows, a).T(), b)
	x, y := random(107), random(107)
	ks.axpy(ks.dot(x, y), x, y)
	ks.gate(x, y)
	mean, square := random(len(x)), slices.Repeat([]float32{0.5}, len(x))
	ks.adam(y, x, mean, square, &adamStep{0.1, 0.2, 0.3, 0.4, 0.5, 0.6})
	most := random(len(Strip{}))
	ks.raiseToSum(&most[0], &random(3 * len(most))[0], []uint32{2, 0, 2}, x)
	return slices.Concat(c.Data, most, x, y, mean, square, ks.intTrial(Bytes, random), ks.intTrial(Words, random))
}

func (ks *kernels) intTrial(p Precision, random func(n int) []float32) []float32 {
	const n, dim = tileRows + 1, 2 * segment
	q, rows, panel := make([]byte, p.Size(dim)), ks.newRows(p, n, dim), ks.newPanel(p, dim)
	var c Contest
	scalings := make([]Scaling, n)
	var results []float32
	for i := range Lanes {
		x := random(dim)
		x[4*i] *= float32(i % 4) // sometimes one value sets the scale
		c.Scales[i], c.A[i], c.B[i], c.C[i] = ks.quantize(p, q, x), float32(i), float32(Lanes-i), float32(i%3)
		results = append(results, x...)
		panel.Set(i, q)
		rows.Set(i%n, q)
		scalings[i%n] = Scaling{c.Scales[i], c.A[i] / 64}
	}
	products, near := make([]Products, n+Spare), make([]uint32, n)
	ks.intMul(products, rows, 0, n, panel)
	for _, row := range products[:n] {
		results = append(results, row[:]...)
	}
	ks.contest(n, &near[0], &products[0][0], &scalings[0].Scale, &c.Scales[0], 0.01, 0.02)
	for _, bits := range near {
		results = append(results, float32(bits>>16), float32(uint16(bits)))
	}
	return append(results, c.Best[:]...)
}
