package mat

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"
)

func TestIntegerProductsAreExact(t *testing.T) {
	t.Run("bytes", func(t *testing.T) { testIntegers(t, Bytes) })
	t.Run("words", func(t *testing.T) { testIntegers(t, Words) })
}

func testIntegers(t *testing.T, p Precision) {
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
		rows, panel, codes := p.NewRows(Lanes, dim), p.NewPanel(dim), make([][]int64, Lanes)
		x := make([]float32, Padded(dim))
		for i := range codes {
			for j := range dim {
				if x[j] = -x[j]; i%2 == 0 {
					x[j] = float32(shapes[i/2%len(shapes)](j))
				}
			}
			raw, rest := make([]byte, p.Size(dim)), slices.Clone(x)
			scale := float64(p.Quantize(raw, rest))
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
		for _, ks := range append(supported(), portable) {
			out := make([]Products, Lanes+Spare)
			ks.intMul(out, rows, 1, Lanes, panel)
			for i, row := range codes[1:] {
				for lane, column := range codes {
					var want int64
					for j := range row {
						want += row[j] * column[j]
					}
					if out[i][lane] != float32(want) {
						t.Fatalf("%s, %d dimensions: row %d by lane %d is %v, want %d", ks.name, dim, i+1, lane, out[i][lane], want)
					}
				}
			}
		}
	}
}
