package learn

import (
	"fmt"
	"math"
	"math/rand/v2"
	"reflect"
	"runtime"
	"slices"
	"strings"
	"testing"

	"colieeflow/engine"
	"colieeflow/nodes/ir"
)

var (
	smallMLP   = FitMLP{Ranking: rankingDefaults, Hidden: []int{16, 8}, Epochs: 30, Patience: 5, Batch: 64, Rate: 3e-3}
	smallTrees = FitTrees{Ranking: rankingDefaults, Trees: 100, Patience: 10, Depth: 3, Rate: 0.1, L2: 5, RowShare: 0.8, FeatureShare: 0.8}
)

// invented makes queries of 30 rows, 3 of them relevant. Being relevant lowers
// main.distance by 2 and raises extra.hint by hint; the rest is noise.
func invented(queries int, hint float32, seed uint64) (ir.Features, ir.Labels) {
	rng := rand.New(rand.NewPCG(seed, 0))
	f, l := ir.Features{Names: []string{"noise.a", "main.distance", "extra.hint", "noise.b", "noise.c"}}, ir.Labels{}
	for i := range 25 {
		f.Names = append(f.Names, fmt.Sprint("static.", i))
	}
	for q := range queries {
		b, gold := ir.Block{Query: fmt.Sprintf("q%03d", q)}, ir.Gold{Query: fmt.Sprintf("q%03d", q)}
		for d := range 30 {
			b.Docs = append(b.Docs, fmt.Sprintf("d%02d", d))
			for range f.Names {
				b.X = append(b.X, float32(rng.NormFloat64()))
			}
			if row := b.Row(d); d < 3 {
				row[1], row[2], gold.Docs = row[1]-2, row[2]+hint, append(gold.Docs, b.Docs[d])
			}
		}
		f.Blocks, l.Queries = append(f.Blocks, b), append(l.Queries, gold)
	}
	return f, l
}

func eachRanker(t *testing.T, test func(t *testing.T, fit func(Ranking) (Ranker, error))) {
	t.Run("mlp", func(t *testing.T) {
		test(t, func(r Ranking) (Ranker, error) { n := smallMLP; n.Ranking = r; return n.Run(t.Context()) })
	})
	t.Run("trees", func(t *testing.T) {
		test(t, func(r Ranking) (Ranker, error) { n := smallTrees; n.Ranking = r; return n.Run(t.Context()) })
	})
}

func trainingOn(f ir.Features, l ir.Labels) Ranking {
	r := rankingDefaults
	r.Features, r.Labels = f, l
	return r
}

// heldOutMAP scores fresh queries.
func heldOutMAP(t *testing.T, model Ranker, hint float32) (sum float64) {
	t.Helper()
	f, l := invented(200, hint, 99)
	ranking, err := Score{Model: model, Features: f}.Run(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	for q, list := range ranking.Lists {
		found := 0.0
		for i, h := range list.Hits {
			if h.Score <= 0 || h.Score >= 1 {
				t.Fatalf("%v is no probability", h.Score)
			}
			if l.Queries[q].Has(h.ID) {
				found++
				sum += found / float64(i+1) / 3 / 200
			}
		}
	}
	return sum
}

var byDistance = Ranker{Features: []string{"main.distance"}, Signal: Signal{Slope: -1}}

func TestRankerUsesASecondSignal(t *testing.T) {
	eachRanker(t, func(t *testing.T, fit func(Ranking) (Ranker, error)) {
		for _, change := range []func(*Ranking){func(*Ranking) {}, func(r *Ranking) { r.Loss = "listwise" }, func(r *Ranking) { r.Anchor = false }} {
			r := trainingOn(invented(60, 1.5, 1))
			change(&r)
			model, err := fit(r)
			if err != nil {
				t.Fatal(err)
			}
			if got, alone := heldOutMAP(t, model, 1.5), heldOutMAP(t, byDistance, 1.5); got < alone+0.07 {
				t.Errorf("%s, anchor %v: MAP %.3f against %.3f for one feature", r.Loss, r.Anchor, got, alone)
			}
		}
	})
}

func TestRankerOnFewQueriesKeepsUpWithItsBestSignal(t *testing.T) {
	eachRanker(t, func(t *testing.T, fit func(Ranking) (Ranker, error)) {
		for _, queries := range []int{1, 2, 3, 10, 25, 26} {
			model, err := fit(trainingOn(invented(queries, 0, uint64(queries))))
			if err != nil {
				t.Fatal(err)
			}
			if got, alone := heldOutMAP(t, model, 0), heldOutMAP(t, byDistance, 0); got < alone-0.005 {
				t.Errorf("%d queries: MAP %.3f against %.3f: %s", queries, got, alone, model.Summary)
			}
		}
	})
}

func TestRankerThatLearnsNothingRanksByItsBestFeature(t *testing.T) {
	eachRanker(t, func(t *testing.T, fit func(Ranking) (Ranker, error)) {
		r := trainingOn(invented(1, 0, 1))
		r.Anchor = false
		if model, err := fit(r); err != nil || model.Weight != 0 || !strings.HasPrefix(model.Summary, "ranks by the best single feature") {
			t.Errorf("got %q, %v", model.Summary, err)
		}
	})
}

func TestRankerDependsOnItsSeedAndLabelledQueriesAlone(t *testing.T) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(0))
	eachRanker(t, func(t *testing.T, fit func(Ranking) (Ranker, error)) {
		r := trainingOn(invented(20, 2, 1))
		runtime.GOMAXPROCS(1)
		first, _ := fit(r)
		runtime.GOMAXPROCS(5)
		r.Features, _ = invented(30, 2, 1)
		second, _ := fit(r)
		r.Seed++
		third, _ := fit(r)
		if !reflect.DeepEqual(first, second) || reflect.DeepEqual(first, third) {
			t.Errorf("the rankers are\n%s\n%s\n%s", first.Summary, second.Summary, third.Summary)
		}
	})
}

func TestChoosingFeatures(t *testing.T) {
	e := trainingOn(invented(1, 0, 1)).Examples
	e.Groups, e.Drop = []string{"noise", "extra.hint"}, []string{"noise.b"}
	if got, err := e.chosen(); err != nil || !slices.Equal(got, []string{"noise.a", "extra.hint", "noise.c"}) {
		t.Errorf("got %v, %v", got, err)
	}
}

func TestRankerErrors(t *testing.T) {
	for want, change := range map[string]func(*FitMLP){
		"the groups are noise, main, extra": func(n *FitMLP) { n.Drop = []string{"nose"} },
		"no feature is left":                func(n *FitMLP) { n.Groups, n.Drop = []string{"main"}, []string{"main"} },
		"no query has both":                 func(n *FitMLP) { n.Labels = ir.Labels{} },
		"no training query has a relevant":  func(n *FitMLP) { n.Labels.Queries[0].Docs = []string{"other"} },
		`"d01": the feature noise.a is NaN`: func(n *FitMLP) { n.Features.Blocks[0].Row(1)[0] = float32(math.NaN()) },
	} {
		n := smallMLP
		n.Features, n.Labels = invented(1, 0, 1)
		change(&n)
		if _, err := n.Run(t.Context()); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
	f, _ := invented(1, 0, 1)
	f.Names[1] = "main.other"
	if _, err := (Score{Model: byDistance, Features: f}).Run(t.Context()); err == nil || !strings.Contains(err.Error(), "main.distance") {
		t.Errorf("scoring without a fitted feature: %v", err)
	}
}

func TestCounts(t *testing.T) {
	// The count is 2, or 8 when the first feature is positive.
	queries := func(n int, seed uint64) (e Examples) {
		rng := rand.New(rand.NewPCG(seed, 0))
		e = rankingDefaults.Examples
		e.Features.Names = []string{"size.words", "noise.a", "noise.b"}
		for q := range n {
			id, x, count := fmt.Sprintf("q%03d", q), []float32{rng.Float32() - 0.5, rng.Float32(), rng.Float32()}, 2
			if x[0] > 0 {
				count = 8
			}
			e.Features.Blocks = append(e.Features.Blocks, ir.Block{Query: id, Docs: []string{""}, X: x})
			e.Labels.Queries = append(e.Labels.Queries, ir.Gold{Query: id, Docs: make([]string, count)})
		}
		return e
	}
	test := queries(100, 2)
	predict := func(train Examples) (counts []ir.Count, note string) {
		ctx, notes := engine.CollectNotes(t.Context())
		model, err := FitCounts{train}.Run(ctx)
		if err != nil {
			t.Fatal(err)
		}
		got, err := Counts{Model: model, Features: test.Features}.Run(ctx)
		if err != nil {
			t.Fatal(err)
		}
		return got.Queries, notes()[0]
	}

	train, miss := queries(200, 1), 0.0
	counts, _ := predict(train)
	for q, c := range counts {
		miss += math.Abs(c.N-float64(len(test.Labels.Queries[q].Docs))) / 100
	}
	if miss > 0.5 {
		t.Errorf("the mean miss is %.2f; the mean count misses by 3", miss)
	}

	for _, n := range []int{1, 2, 40, 200} {
		train, want := queries(n, 1), 0.0
		train.Drop = []string{"size"}
		for _, gold := range train.Labels.Queries {
			want += float64(len(gold.Docs)) / float64(n)
		}
		counts, note := predict(train)
		if slices.ContainsFunc(counts, func(c ir.Count) bool { return math.Abs(c.N-want) > 1e-9 }) {
			t.Errorf("%d queries of noise: %s", n, note)
		}
	}

	if _, err := (FitCounts{trainingOn(invented(2, 0, 1)).Examples}).Run(t.Context()); err == nil {
		t.Error("a table of pairs was accepted")
	}
}
