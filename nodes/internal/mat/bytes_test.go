package mat

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"
)

func TestByteProductsAreExact(t *testing.T) {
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
		rows, panel, codes := NewByteRows(Lanes, dim), NewPanel(dim), make([][]int8, Lanes)
		x := make([]float32, Padded(dim))
		for i := range codes {
			for j := range dim {
				if x[j] = -x[j]; i%2 == 0 {
					x[j] = float32(shapes[i/2%len(shapes)](j))
				}
			}
			codes[i] = make([]int8, len(x))
			rest := slices.Clone(x)
			scale := float64(Quantize(codes[i], rest))
			for j, q := range codes[i] {
				if off := float64(x[j]) - scale*float64(q); math.Abs(off) > 0.501*scale || math.Abs(off-float64(rest[j])) > 2e-5*scale {
					t.Fatalf("%v became %d × %v, leaving %v", x[j], q, scale, rest[j])
				}
			}
			rows.Set(i, codes[i])
			panel.Set(i, codes[i])
		}
		for _, ks := range append(supported(), portable) {
			out := make([]Products, Lanes+Spare)
			ks.byteMul(out, rows, 1, Lanes, panel)
			for i, row := range codes[1:] {
				for lane, column := range codes {
					var want int32
					for j := range row {
						want += int32(row[j]) * int32(column[j])
					}
					if out[i][lane] != want {
						t.Fatalf("%s, %d dimensions: row %d by lane %d is %d, want %d", ks.name, dim, i+1, lane, out[i][lane], want)
					}
				}
			}
		}
	}
}

func BenchmarkByteMul(b *testing.B) {
	const rows, dim = 240, 1024
	left, panel, out := NewByteRows(rows, dim), NewPanel(dim), make([]Products, rows)
	for b.Loop() {
		ByteMul(out, left, 0, rows, panel)
	}
	b.ReportMetric(2*rows*dim*Lanes*float64(b.N)/b.Elapsed().Seconds()/1e9, "GOP/s")
}
