package mat

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"
)

func TestIntegerProductsAreExact(t *testing.T) {
	full := portable
	full.name, full.span = "portable, full span", fullSpan
	for _, ks := range append(supported(), portable, full) {
		t.Run(ks.name+" bytes", func(t *testing.T) { testIntegers(t, &ks, Bytes) })
		t.Run(ks.name+" words", func(t *testing.T) { testIntegers(t, &ks, Words) })
	}
}

func TestTheLargestProductFits(t *testing.T) {
	q, rows, panel := make([]byte, MaxDim), Bytes.NewRows(1, MaxDim), Bytes.NewPanel(MaxDim)
	Bytes.Quantize(q, slices.Repeat([]float32{1}, MaxDim))
	rows.Set(0, q)
	panel.Set(0, q)
	out := make([]Products, 1+Spare)
	if IntMul(out, rows, 0, 1, panel); out[0][0] != float32(q[0])*float32(q[0])*MaxDim {
		t.Errorf("%d values of %d have the square %v", MaxDim, q[0], out[0][0])
	}
}

func testIntegers(t *testing.T, ks *kernels, p Precision) {
	rng := rand.New(rand.NewPCG(4, 4))
	// Vectors of each shape meet themselves and their opposites, which strains the 16-bit sums most.
	shapes := []func(j int) float64{
		func(int) float64 { return rng.NormFloat64() },
		func(int) float64 { return 1 },
		func(j int) float64 { return float64(1 - j%4/2) },
		func(j int) float64 { return float64(1 - min(1, j%64/4)) },
		func(int) float64 { return math.Pow(rng.NormFloat64(), 5) },
		func(int) float64 { return 1e-30 * rng.NormFloat64() },
		func(int) float64 { return 1e14 * rng.NormFloat64() },
		func(int) float64 { return 0 },
	}
	for _, dim := range []int{1, 64, 100, 384} {
		rows, panel, codes := ks.newRows(p, Lanes, dim), ks.newPanel(p, dim), make([][]int64, Lanes)
		x := make([]float32, Padded(dim))
		for i := range codes {
			for j := range dim {
				if x[j] = -x[j]; i%2 == 0 {
					x[j] = float32(shapes[i/2%len(shapes)](j))
				}
			}
			raw, rest := make([]byte, p.Size(dim)), slices.Clone(x)
			scale := float64(ks.quantize(p, raw, rest))
			for j := range x {
				q := int64(int8(raw[j]))
				if p == Words {
					q = int64(int8(raw[2*j+1]))<<8 + int64(raw[2*j])
				}
				codes[i] = append(codes[i], q)
				if off := float64(x[j]) - scale*float64(q); math.Abs(off) > 0.51*scale || math.Abs(off-float64(rest[j])) > 2e-7*math.Abs(float64(x[j])) {
					t.Fatalf("%v became %d × %v, leaving %v", x[j], q, scale, rest[j])
				}
			}
			rows.Set(i, raw)
			panel.Set(i, raw)
		}
		out := make([]Products, Lanes+Spare)
		ks.intMul(out, rows, 1, Lanes, panel)
		for i, row := range codes[1:] {
			for lane, column := range codes {
				var want int64
				for j := range row {
					want += row[j] * column[j]
				}
				if out[i][lane] != float32(want) {
					t.Fatalf("%d dimensions: row %d by lane %d is %v, want %d", dim, i+1, lane, out[i][lane], want)
				}
			}
		}
	}
}
