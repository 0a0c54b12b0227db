package mlp

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"colieeflow/nodes/internal/loss"
	"colieeflow/nodes/internal/mat"
)

// xor makes rows whose target is whether their first two columns agree in sign.
func xor(rows, cols int, seed uint64) loss.Problem {
	rng := rand.New(rand.NewPCG(seed, 0))
	p := loss.Problem{Loss: loss.BCE, X: mat.New(rows, cols), Y: make([]float32, rows)}
	for i := range p.X.Data {
		p.X.Data[i] = float32(rng.NormFloat64())
	}
	for i := range p.Y {
		if p.X.At(i, 0)*p.X.At(i, 1) > 0 {
			p.Y[i] = 1
		}
	}
	return p
}

func TestGradientMatchesFiniteDifferences(t *testing.T) {
	for i := range 6 {
		kind, hidden := []loss.Kind{loss.BCE, loss.Listwise, loss.Squared}[i%3], [][]int{{5, 4}, {}}[i/3]
		p := xor(12, 3, 1)
		p.Loss, p.Groups, p.Base = kind, []loss.Span{{From: 0, To: 5}, {From: 5, To: 12}}, xor(6, 2, 2).X.Data
		tr := NewTrainer(p, Options{Hidden: hidden, Batch: 12})
		params := tr.net.Params
		copy(params, xor(len(params), 2, 3).X.Data)
		tr.gradient(p.Groups, 12)
		lossAt := func(i int, step float32) (sum float64) {
			net, scores := tr.Net(), append([]float32{}, p.Base...)
			net.Params[i] += step
			net.Add(scores, p.X)
			for _, g := range p.Groups {
				sum += kind.Sum(scores[g.From:g.To], p.Y[g.From:g.To]) / 12
			}
			return sum
		}
		for i, got := range tr.grads {
			const step = 1e-3
			if want := (lossAt(i, step) - lossAt(i, -step)) / (2 * step); math.Abs(float64(got)-want) > 2e-3*(1+math.Abs(want)) {
				t.Errorf("%s, %v: the slope of parameter %d is %v, want %v", kind, hidden, i, got, want)
			}
		}
	}
}

func TestLearnsWhatNoLineCan(t *testing.T) {
	net, err := Fit(t.Context(), xor(2000, 4, 1), Options{Hidden: []int{16, 8}, Batch: 32, Rate: 0.01}, 10)
	if err != nil {
		t.Fatal(err)
	}
	test, scores := xor(1000, 4, 2), make([]float32, 1000)
	net.Add(scores, test.X)
	if got := loss.BCE.Sum(scores, test.Y) / 1000; got > 0.1 {
		t.Errorf("held-out loss %.3f; chance is 0.693", got)
	}
}

func TestALargeTableMovesInRunsThatCoverEachRowOnce(t *testing.T) {
	p := xor(70_000, 2, 1)
	p.Groups = []loss.Span{{From: 0, To: 21}, {From: 30, To: 70_000}}
	tr := NewTrainer(p, Options{Batch: 1024, Rate: 0.01})
	if len(tr.units) > 9000 || !slices.Equal(loss.Rows(tr.units), loss.Rows(p.Groups)) {
		t.Errorf("%d runs, which start %v", len(tr.units), tr.units[:5])
	}
	if err := tr.Round(t.Context()); err != nil {
		t.Fatal(err)
	}
}

func TestScaler(t *testing.T) {
	s := NewScaler(mat.Of(2, 2, []float32{2000, 7, 2002, 7}))
	got := s.Apply(mat.Of(3, 2, []float32{2000, 7, 1e6, 9, 1e7, 0})).Data
	if got[0] != -1 || got[1] != 0 || got[3] != 0 || got[2] >= got[4] || got[4] > 20 {
		t.Errorf("scaled to %v", got)
	}
}

func BenchmarkEpoch(b *testing.B) {
	t := NewTrainer(xor(400_000, 40, 1), Options{Hidden: []int{64, 32}, Batch: 256, Rate: 1e-3})
	for b.Loop() {
		if err := t.Round(b.Context()); err != nil {
			b.Fatal(err)
		}
	}
}
