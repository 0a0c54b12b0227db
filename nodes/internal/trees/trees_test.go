package trees

import (
	"math"
	"math/rand/v2"
	"reflect"
	"runtime"
	"testing"

	"colieeflow/nodes/internal/loss"
	"colieeflow/nodes/internal/mat"
)

func problem(kind loss.Kind, rows, cols int, seed uint64) loss.Problem {
	rng := rand.New(rand.NewPCG(seed, 0))
	p := loss.Problem{Loss: kind, X: mat.New(rows, cols), Y: make([]float32, rows)}
	for i := range p.X.Data {
		p.X.Data[i] = float32(rng.NormFloat64())
	}
	for i := range p.Y {
		if p.Y[i] = p.X.At(i, 0) + 2*float32(one(p.X.At(i, cols-1) > 1)); kind != loss.Squared {
			p.Y[i] = float32(one(p.Y[i] > 0.5))
		}
	}
	return p
}

// exact grows a squared-loss tree by trying every cut, and writes its outputs.
func exact(p loss.Problem, o Options, rows []int, depth int, out []float64) {
	worth := func(rows []int) (gain, output float64) {
		sum := 0.0
		for _, i := range rows {
			sum += float64(p.Y[i])
		}
		return sum * sum / (float64(len(rows)) + o.L2), o.Rate * sum / (float64(len(rows)) + o.L2)
	}
	top, output := worth(rows)
	for _, i := range rows {
		out[i] = output
	}
	var best [2][]int
	for j := 0; j < p.X.Cols && depth < o.Depth; j++ {
		for _, cut := range rows {
			var sides [2][]int
			for _, i := range rows {
				side := one(p.X.At(i, j) > p.X.At(cut, j))
				sides[side] = append(sides[side], i)
			}
			left, _ := worth(sides[0])
			right, _ := worth(sides[1])
			if left+right > top && float64(min(len(sides[0]), len(sides[1]))) >= o.MinWeight {
				top, best = left+right, sides
			}
		}
	}
	for _, side := range best {
		if side != nil {
			exact(p, o, side, depth+1, out)
		}
	}
}

func TestTreeMatchesExhaustiveSearch(t *testing.T) {
	const rows = 60 // fewer than the bins, so no cut is lost
	for seed := range uint64(10) {
		p, o := problem(loss.Squared, rows, 11, seed), Options{Depth: 3, Rate: 0.5, L2: 1, MinWeight: 2.5}
		forest, err := Fit(t.Context(), p, o, 1)
		if err != nil {
			t.Fatal(err)
		}
		got, want := make([]float32, rows), make([]float64, rows)
		forest.Add(got, p.X)
		exact(p, o, rand.Perm(rows), 0, want)
		for i := range got {
			if math.Abs(float64(got[i])-want[i]) > 1e-5 {
				t.Fatalf("seed %d: row %d scores %v, want %v", seed, i, got[i], want[i])
			}
		}
	}
}

func TestBoostingLearnsTheSameOnAnyNumberOfCores(t *testing.T) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(0))
	var forests [2]Forest
	for i, cores := range []int{1, 5} {
		runtime.GOMAXPROCS(cores)
		var err error
		o := Options{Depth: 4, Rate: 0.3, L2: 1, DropRows: 0.2, DropColumns: 0.1}
		if forests[i], err = Fit(t.Context(), problem(loss.BCE, 9000, 12, 1), o, 30); err != nil {
			t.Fatal(err)
		}
	}
	if !reflect.DeepEqual(forests[0], forests[1]) {
		t.Error("the forests differ")
	}
	test, scores := problem(loss.BCE, 1000, 12, 2), make([]float32, 1000)
	forests[0].Add(scores, test.X)
	if got := loss.BCE.Sum(scores, test.Y) / 1000; got > 0.05 {
		t.Errorf("held-out loss %.3f", got)
	}
}

func TestNothingToSplit(t *testing.T) {
	for rows := range 3 {
		p := loss.Problem{Loss: loss.Squared, X: mat.New(rows, 2), Y: []float32{3, 3}[:rows]}
		forest, err := Fit(t.Context(), p, Options{Depth: 3, Rate: 1}, 2)
		got := []float32{0}
		if forest.Add(got, mat.New(1, 2)); err != nil || math.Abs(float64(got[0])-float64(3*min(rows, 1))) > 1e-5 {
			t.Errorf("%d rows: got %v, %v", rows, got, err)
		}
	}
}
