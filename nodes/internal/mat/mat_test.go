package mat

import (
	"math"
	"math/big"
	"math/rand/v2"
	"slices"
	"strconv"
	"testing"
)

func random(rng *rand.Rand, rows, cols int) Matrix {
	m := New(rows, cols)
	for i := range m.Data {
		m.Data[i] = float32(rng.NormFloat64())
	}
	return m
}

func operand(rng *rand.Rand, rows, cols int) Matrix {
	if rng.IntN(2) == 0 {
		return random(rng, cols, rows).T()
	}
	return random(rng, rows, cols)
}

func TestProductMatchesFloat64AndHasTheSameBitsOnEveryPath(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 1))
	shapes := [][3]int{{0, 3, 3}, {3, 0, 3}, {3, 3, 0}, {1, 1, 1}, {250, 20, 35}, {7, 530, 17}, {13, 5, 290}}
	for range 60 {
		shapes = append(shapes, [3]int{1 + rng.IntN(20), 1 + rng.IntN(20), 1 + rng.IntN(70)})
	}
	for _, s := range shapes {
		a, b, want := operand(rng, s[0], s[1]), operand(rng, s[1], s[2]), New(s[0], s[2])
		portable.mulAdd(want, a, b)
		for i := range want.Rows {
			for j := range want.Cols {
				var sum float64
				for p := range a.Cols {
					sum += float64(a.At(i, p)) * float64(b.At(p, j))
				}
				if math.Abs(sum-float64(want.At(i, j))) > 2e-4 {
					t.Fatalf("%v: element %d, %d is %v, want %v", s, i, j, want.At(i, j), sum)
				}
			}
		}
		for _, ks := range supported() {
			got := New(s[0], s[2])
			if ks.mulAdd(got, a, b); !slices.Equal(got.Data, want.Data) {
				t.Fatalf("%v: %s differs from the portable kernel", s, ks.name)
			}
		}
		got := random(rng, s[0], s[2])
		if err := ParMul(t.Context(), got, a, b); err != nil || !slices.Equal(got.Data, want.Data) {
			t.Fatalf("%v: ParMul differs (%v)", s, err)
		}
	}
}

func TestPortableProductRoundsOnce(t *testing.T) {
	// The product lies halfway between two float32s, and the addend is too small for a float64 sum to keep.
	const x = 1 + 0x1p-12
	for _, tiny := range []float32{0x1p-80, -0x1p-80, 0} {
		exact := new(big.Float).SetPrec(200).Add(big.NewFloat(x*x), big.NewFloat(float64(tiny)))
		want, _ := exact.Float32()
		c := Of(1, 1, []float32{tiny})
		if portable.mulAdd(c, Of(1, 1, []float32{x}), Of(1, 1, []float32{x})); c.Data[0] != want {
			t.Errorf("adding %v gives %x, want %x", tiny, c.Data[0], want)
		}
	}
}

func TestVectorKernels(t *testing.T) {
	rng := rand.New(rand.NewPCG(2, 2))
	for _, ks := range append(supported(), portable) {
		for n := range 100 {
			x, y := random(rng, 1, n).Data, random(rng, 1, n).Data
			sum, added, gated := 0.0, slices.Clone(y), slices.Clone(x)
			ks.axpy(0.3, x, added)
			ks.gate(gated, y)
			for i := range x {
				sum += float64(x[i]) * float64(y[i])
				if added[i] != y[i]+float32(0.3*x[i]) || y[i] > 0 && gated[i] != x[i] || y[i] <= 0 && gated[i] != 0 {
					t.Fatalf("%s: element %d of %d: axpy %v, gate %v", ks.name, i, n, added[i], gated[i])
				}
			}
			if got := ks.dot(x, y); got != dotGo(x, y) || math.Abs(float64(got)-sum) > 1e-5 {
				t.Fatalf("%s: the dot product of %d is %v, want %v", ks.name, n, got, sum)
			}
		}
	}
}

func TestOnlyKernelsThatPassTheTrialAreUsed(t *testing.T) {
	wrong := portable
	wrong.name, wrong.dot = "wrong", func(x, y []float32) float32 { return dotGo(x[1:], y[1:]) }
	if got := choose([]kernels{wrong}); got.name != "portable" {
		t.Errorf("chose the %s kernels", got.name)
	}
	if offered := supported(); len(offered) > 0 && active().name != offered[0].name {
		t.Errorf("%s failed its trial", offered[0].name)
	}
	t.Log("in use:", active().name)
}

func BenchmarkMul(b *testing.B) {
	rng := rand.New(rand.NewPCG(3, 3))
	x, y, c := random(rng, 960, 384), random(rng, 512, 384), New(960, 512)
	for b.Loop() {
		Mul(c, x, y.T())
	}
	b.ReportMetric(2*960*384*512*float64(b.N)/b.Elapsed().Seconds()/1e9, "GFLOP/s")
}

func BenchmarkIntMul(b *testing.B) {
	for _, dim := range []int{384, 1024, 4096} {
		b.Run(strconv.Itoa(dim), func(b *testing.B) {
			const n = 48
			rows, panel, out := Bytes.NewRows(n, dim), Bytes.NewPanel(dim), make([]Products, n+Spare)
			rng, q := rand.New(rand.NewPCG(3, 3)), make([]byte, Bytes.Size(dim))
			for i := range n {
				Bytes.Quantize(q, random(rng, 1, dim).Data)
				rows.Set(i, q)
				panel.Set(i%Lanes, q)
			}
			for b.Loop() {
				IntMul(out, rows, 0, n, panel)
			}
			b.ReportMetric(2*n*Lanes*float64(dim*b.N)/b.Elapsed().Seconds()/1e9, "GOP/s")
		})
	}
}
