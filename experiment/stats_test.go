package experiment

import (
	"fmt"
	"math"
	"math/rand/v2"
	"testing"
)

func sample(n int, term func(i int) (num, den int)) (s Sample) {
	for i := range n {
		num, den := term(i)
		s.Queries, s.Num, s.Den = append(s.Queries, fmt.Sprint(i)), append(s.Num, float64(num)), append(s.Den, float64(den))
	}
	return s
}

// f1Term is one query's share in micro-F1.
func f1Term(hits, returned, gold int) (num, den int) {
	return 2 * min(hits, returned, gold), returned + gold
}

func compare(t *testing.T, a, b Sample) Effect {
	t.Helper()
	e, err := Compare(a, b, 1)
	if err != nil {
		t.Fatal(err)
	}
	return e
}

// The references are SciPy's permutation_test (exact for 12 queries) and paired
// percentile bootstrap, with 200,000 resamples of the difference in micro-F1.
func TestMicroF1AgreesWithSciPy(t *testing.T) {
	for _, c := range []struct {
		n                          int
		delta, p, slack, low, high float64
	}{
		{12, 0.10489993098688749, 0.53515625, 0, -0.1979, 0.3632},
		{60, 0.09242424242424235, 0.09925, 0.01, -0.0171, 0.1974},
	} {
		e := compare(t,
			sample(c.n, func(i int) (int, int) { return f1Term(i%4, 2+i%3, 1+i%5) }),
			sample(c.n, func(i int) (int, int) { return f1Term((2*i+1)%5, 1+3*i%4, 1+i%5) }))
		near := 0.03 * (c.high - c.low)
		if math.Abs(e.Delta-c.delta) > 1e-12 || math.Abs(e.P-c.p) > c.slack || math.Abs(e.CI[0]-c.low) > near || math.Abs(e.CI[1]-c.high) > near {
			t.Errorf("%d queries: got %+v, want %+v", c.n, e, c)
		}
	}
}

// The references are SciPy's binomtest.
func TestMcNemarAgreesWithSciPy(t *testing.T) {
	for counts, want := range map[[2]int]float64{{12, 4}: 0.076812744140625, {130, 170}: 0.02418198247326274, {3, 3}: 1, {0, 0}: 1} {
		if got := McNemar(counts[0], counts[1]); math.Abs(got-want) > 1e-11 {
			t.Errorf("%v: got %v, want %v", counts, got, want)
		}
	}
	right := func(count int) Sample {
		return sample(82, func(i int) (int, int) { return min(1, max(0, count-i)), 1 })
	}
	if e := compare(t, right(73), right(78)); e.P != 0.0625 || e.Test != "exact McNemar" {
		t.Errorf("78 against 73 of 82: got %+v", e)
	}
}

func TestHolm(t *testing.T) {
	effects := []*Effect{{RawP: 0.04}, {RawP: 0.01}, {RawP: 0.03}, {RawP: 0.6}, {RawP: 0.005}}
	Holm(effects)
	for i, want := range []float64{0.09, 0.04, 0.09, 0.6, 0.025} {
		if math.Abs(effects[i].P-want) > 1e-12 {
			t.Errorf("raw p %v became %v, want %v", effects[i].RawP, effects[i].P, want)
		}
	}
}

func TestEqualSystemsAreCalledDifferentOneTimeInTwenty(t *testing.T) {
	const trials = 600
	random := rand.New(rand.NewPCG(1, 2))
	significant, covered := 0, 0
	for range trials {
		gold := make([]int, 50)
		for i := range gold {
			gold[i] = 1 + random.IntN(8)
		}
		system := func(i int) (int, int) { return f1Term(random.IntN(4), 1+random.IntN(6), gold[i]) }
		e := compare(t, sample(len(gold), system), sample(len(gold), system))
		if e.P < 0.05 {
			significant++
		}
		if e.CI[0] <= 0 && 0 <= e.CI[1] {
			covered++
		}
	}
	t.Logf("of %d: %d have p < 0.05, and %d intervals hold 0", trials, significant, covered)
	if significant < 18 || significant > 42 || covered < 552 || covered > 585 {
		t.Fail()
	}
}

func TestDifferentQueriesCannotBePaired(t *testing.T) {
	one := func(int) (int, int) { return 1, 1 }
	if _, err := Compare(sample(3, one), sample(4, one), 1); err == nil {
		t.Fatal("no error")
	}
}

func TestSeedsArePooledQueryByQuery(t *testing.T) {
	mean, sd, err := pool([]Sample{sample(2, func(i int) (int, int) { return i, 1 }), sample(2, func(int) (int, int) { return 1, 1 })})
	if err != nil || fmt.Sprint(mean.Num, mean.Den) != "[0.5 1] [1 1]" || math.Abs(sd-math.Sqrt(0.125)) > 1e-12 {
		t.Fatalf("got %v, %v, %v", mean, sd, err)
	}
}
