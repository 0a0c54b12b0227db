package experiment

import (
	"cmp"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strconv"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"
	"gonum.org/v1/gonum/stat/distuv"
)

// Every test here resamples queries, and computes the metric anew from their
// summed terms: micro-F1 is not a mean of per-query scores.

// resamples is how many bootstrap samples an interval takes, and the least number
// of random swaps that a p-value takes.
const resamples = 10_000

// An Effect is how far one system is from another on the same queries.
type Effect struct {
	Delta float64 `json:"delta"`
	// CI is a 95% interval from the paired bootstrap.
	CI [2]float64 `json:"ci"`
	// P is two-sided, and corrected by Holm's method where several are tested together.
	P    float64 `json:"p"`
	RawP float64 `json:"raw_p"`
	Test string  `json:"test"`
}

// terms is one query's, or a sum of queries', numerators and denominators for two systems.
type terms struct{ numA, denA, numB, denB float64 }

func (t *terms) add(u terms) {
	t.numA, t.denA, t.numB, t.denB = t.numA+u.numA, t.denA+u.denA, t.numB+u.numB, t.denB+u.denB
}

func (t terms) delta() float64 { return ratio(t.numB, t.denB) - ratio(t.numA, t.denA) }

func ratio(num, den float64) float64 {
	if den == 0 {
		return 0
	}
	return num / den
}

// den gives a count the denominators under which its ratio is its sum.
func (s Sample) den(i int) float64 {
	if len(s.Den) == 0 {
		return 1 / float64(len(s.Num))
	}
	return s.Den[i]
}

func pair(a, b Sample) (pairs []terms, total terms, err error) {
	if !slices.Equal(a.Queries, b.Queries) || len(a.Queries) == 0 {
		return nil, total, fmt.Errorf("the two are scored on different queries (%d and %d), so %s cannot be paired", len(a.Queries), len(b.Queries), a.Name)
	}
	pairs = make([]terms, len(a.Num))
	for i := range pairs {
		pairs[i] = terms{a.Num[i], a.den(i), b.Num[i], b.den(i)}
		total.add(pairs[i])
	}
	return pairs, total, nil
}

// newRand gives each test the same draws, so that a table can be made again.
func newRand() *rand.Rand { return rand.New(rand.NewPCG(2026, 1)) }

// Compare measures b against a. family is how many tests will be corrected
// together, which decides how small a p-value must be able to get.
func Compare(a, b Sample, family int) (Effect, error) {
	pairs, total, err := pair(a, b)
	if err != nil {
		return Effect{}, err
	}
	e := Effect{Delta: total.delta()}
	differing := slices.DeleteFunc(slices.Clone(pairs), func(t terms) bool { return t.numA == t.numB && t.denA == t.denB })
	if len(differing) > 0 {
		e.CI = bootstrap(pairs)
	}
	if wins, losses, ok := discordant(pairs); ok {
		e.Test, e.RawP = "exact McNemar", McNemar(wins, losses)
	} else {
		e.Test, e.RawP = "paired randomisation", randomise(differing, total, max(resamples, min(100*family, 20*resamples)))
	}
	e.P = e.RawP
	return e, nil
}

// Interval returns a 95% bootstrap interval for one metric.
func (s Sample) Interval() [2]float64 {
	pairs := make([]terms, len(s.Num))
	for i := range pairs {
		pairs[i] = terms{numB: s.Num[i], denB: s.den(i)}
	}
	return bootstrap(pairs)
}

func bootstrap(pairs []terms) [2]float64 {
	random, deltas := newRand(), make([]float64, resamples)
	n := uint64(len(pairs))
	for i := range deltas {
		var sum terms
		// Each draw gives two queries. The bias of scaling 32 bits is below n/2^32.
		for left := len(pairs); left > 0; left -= 2 {
			bits := random.Uint64()
			if sum.add(pairs[(bits>>32)*n>>32]); left > 1 {
				sum.add(pairs[(bits&math.MaxUint32)*n>>32])
			}
		}
		deltas[i] = sum.delta()
	}
	slices.Sort(deltas)
	return [2]float64{stat.Quantile(0.025, stat.Empirical, deltas, nil), stat.Quantile(0.975, stat.Empirical, deltas, nil)}
}

// discordant counts the queries that only b, and only a, gets right. It reports
// false unless each query is simply right or wrong.
func discordant(pairs []terms) (wins, losses int, ok bool) {
	for _, t := range pairs {
		switch {
		case t.denA != 1 || t.denB != 1 || t.numA != 0 && t.numA != 1 || t.numB != 0 && t.numB != 1:
			return 0, 0, false
		case t.numB > t.numA:
			wins++
		case t.numA > t.numB:
			losses++
		}
	}
	return wins, losses, true
}

// McNemar returns the exact two-sided p-value for two counts of discordant pairs.
func McNemar(wins, losses int) float64 {
	coin, tail := distuv.Binomial{N: float64(wins + losses), P: 0.5}, 0.0
	for k := range min(wins, losses) + 1 {
		tail += coin.Prob(float64(k))
	}
	// The probabilities come through logarithms; rounding restores a value such as 1/16.
	p, _ := strconv.ParseFloat(strconv.FormatFloat(2*tail, 'g', 12, 64), 64)
	return min(1, p)
}

// randomise returns the share of ways to swap the two systems' answers that give
// a difference at least as large. It tries all the ways when they are few.
func randomise(differing []terms, total terms, rounds int) float64 {
	// Sums in another order may differ in the last place.
	observed := math.Abs(total.delta()) * (1 - 1e-9)
	exact := len(differing) < 30 && 1<<len(differing) <= rounds
	if exact {
		rounds = 1 << len(differing)
	}
	random, extreme := newRand(), 0
	for round := range rounds {
		var num, den float64 // what moves from b to a
		bits := uint64(round)
		for i, t := range differing {
			if i%64 == 0 && !exact {
				bits = random.Uint64()
			}
			swap := float64(bits >> (i % 64) & 1)
			num, den = num+swap*(t.numB-t.numA), den+swap*(t.denB-t.denA)
		}
		swapped := terms{total.numA + num, total.denA + den, total.numB - num, total.denB - den}
		if math.Abs(swapped.delta())+1e-15 >= observed {
			extreme++
		}
	}
	if exact {
		return float64(extreme) / float64(rounds)
	}
	return float64(extreme+1) / float64(rounds+1)
}

// Holm corrects the p-values of effects that are tested together.
func Holm(effects []*Effect) {
	sorted := slices.SortedStableFunc(slices.Values(effects), func(a, b *Effect) int { return cmp.Compare(a.RawP, b.RawP) })
	floor := 0.0
	for i, e := range sorted {
		floor = max(floor, min(1, e.RawP*float64(len(sorted)-i)))
		e.P = floor
	}
}

// pool averages the terms of one system's repeats, query by query. It also
// returns the standard deviation of the repeats' values.
func pool(repeats []Sample) (mean Sample, sd float64, err error) {
	mean = repeats[0]
	if len(repeats) == 1 {
		return mean, 0, nil
	}
	mean.Num, mean.Den = make([]float64, len(mean.Num)), make([]float64, len(mean.Den))
	values := make([]float64, len(repeats))
	for i, s := range repeats {
		if !slices.Equal(s.Queries, mean.Queries) {
			return mean, 0, fmt.Errorf("the seeds are scored on different queries for %s", s.Name)
		}
		floats.Add(mean.Num, s.Num)
		floats.Add(mean.Den, s.Den)
		values[i] = s.Value()
	}
	for _, sums := range [][]float64{mean.Num, mean.Den} {
		for i := range sums {
			sums[i] /= float64(len(repeats))
		}
	}
	return mean, stat.StdDev(values, nil), nil
}
