package bm25

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"gonum.org/v1/gonum/stat"

	"colieeflow/nodes/ir"
)

func randomDocs(rng *rand.Rand, prefix string, n, pieces int) ir.Docs {
	var items []ir.Doc
	for i := range n {
		for range pieces {
			words := make([]string, 8+rng.IntN(40)+i%4/3*300)
			for j := range words {
				words[j] = fmt.Sprint("w", int(math.Exp(rng.Float64()*6)))
			}
			items = append(items, ir.Doc{ID: fmt.Sprintf("%s%03d", prefix, i), Text: strings.Join(words, " ")})
		}
	}
	return ir.NewDocs(items)
}

// textbook returns a function that gives a query's BM25 score for each text.
func textbook(s Settings, docs ir.Docs) func(query string) map[string]float64 {
	terms := func(text string) (out []string) {
		words := strings.Fields(text)
		for _, n := range s.Ngrams {
			for i := 0; i+n <= len(words); i++ {
				out = append(out, strings.Join(words[i:i+n], " "))
			}
		}
		return out
	}
	n, mean, df := float64(len(docs.Items)), 0.0, map[string]float64{}
	tf, lengths := make([]map[string]float64, len(docs.Items)), make([]float64, len(docs.Items))
	for i, d := range docs.Items {
		tf[i] = map[string]float64{}
		for _, term := range terms(d.Text) {
			if tf[i][term]++; tf[i][term] == 1 {
				df[term]++
			}
			lengths[i]++
		}
		mean += lengths[i] / n
	}
	return func(query string) map[string]float64 {
		scores, asked := map[string]float64{}, terms(query)
		for i, d := range docs.Items {
			sum := 0.0
			for _, term := range asked {
				if f := tf[i][term]; f > 0 {
					sum += math.Log(1+(n-df[term]+0.5)/(df[term]+0.5)) * f * (s.K1 + 1) / (f + s.K1*(1-s.B+s.B*lengths[i]/mean))
				}
			}
			scores[d.ID] = max(scores[d.ID], sum)
		}
		return scores
	}
}

func TestRankAgreesWithTheTextbook(t *testing.T) {
	for _, c := range []struct{ queries, queryPieces, docPieces int }{{140, 1, 1}, {9, 3, 1}, {9, 1, 2}, {2, 70, 2}} {
		rng := rand.New(rand.NewPCG(1, 2))
		queries, docs := randomDocs(rng, "q", c.queries, c.queryPieces), randomDocs(rng, "d", 70, c.docPieces)
		queryIDs, _ := queries.Texts()
		docIDs, _ := docs.Texts()
		pool := ir.Pool{Docs: docIDs}
		for _, q := range queryIDs {
			allowed := make([]bool, len(docIDs))
			for i := range allowed {
				allowed[i] = rng.IntN(4) > 0
			}
			pool.Rows = append(pool.Rows, ir.NewPoolRow(q, allowed))
		}
		s := Defaults()
		s.Ngrams = []int{1, 2}
		got, err := s.Rank(t.Context(), queries, docs, pool, 7)
		if err != nil || len(got.Lists) != c.queries {
			t.Fatal(len(got.Lists), err)
		}
		unordered, err1 := Defaults().Rank(t.Context(), queries, docs, pool, len(docIDs))
		reranked, err2 := s.Rerank(t.Context(), queries, docs, unordered)
		if err1 != nil || err2 != nil {
			t.Fatal(err1, err2)
		}
		reference := textbook(s, docs)
		for q, list := range got.Lists {
			var want []ir.Hit
			for d, id := range docIDs {
				if pool.Rows[q].Has(d) {
					want = append(want, ir.Hit{ID: id, Score: math.Inf(-1)})
				}
			}
			for _, piece := range queries.Pieces(list.Query) {
				all, scores := reference(piece.Text), make([]float64, len(want))
				for i, h := range want {
					scores[i] = all[h.ID]
				}
				mean, spread := 0.0, 1.0
				if c.queryPieces > 1 {
					mean, spread = stat.PopMeanStdDev(scores, nil)
				}
				for i := range want {
					want[i].Score = max(want[i].Score, (scores[i]-mean)/spread)
				}
			}
			slices.SortFunc(want, ir.CompareHits)
			alike := func(a, b ir.Hit) bool { return a.ID == b.ID && math.Abs(a.Score-b.Score) < 1e-5*(10+b.Score) }
			if !slices.EqualFunc(list.Hits, want[:7], alike) {
				t.Fatalf("%+v, %s:\n got %v\nwant %v", c, list.Query, list.Hits, want[:7])
			}
			if again := reranked.Lists[q].Hits; len(again) != len(want) || !slices.EqualFunc(again[:7], want[:7], alike) {
				t.Fatalf("%+v, %s, reranked:\n got %v\nwant %v", c, list.Query, again, want)
			}
		}
	}
}

func TestTiesGoToTheLastIDs(t *testing.T) {
	docs := randomDocs(rand.New(rand.NewPCG(1, 2)), "d", 20, 1)
	got, err := Defaults().Rank(t.Context(), ir.NewDocs([]ir.Doc{{ID: "q"}}), docs, nil, 2)
	if want := []ir.Hit{{ID: "d019"}, {ID: "d018"}}; err != nil || !slices.Equal(got.Lists[0].Hits, want) {
		t.Errorf("got %v, %v", got, err)
	}
}

func TestOtherQueriesChangeNoBit(t *testing.T) {
	rng := rand.New(rand.NewPCG(5, 6))
	queries, docs := randomDocs(rng, "q", 60, 1), randomDocs(rng, "d", 90, 1)
	s := Defaults()
	s.Ngrams = []int{1, 2}
	all, err := s.Rank(t.Context(), queries, docs, nil, 10)
	if err != nil {
		t.Fatal(err)
	}
	for i, list := range all.Lists {
		one, err := s.Rank(t.Context(), ir.Docs{Items: queries.Items[i : i+1]}, docs, nil, 10)
		if err != nil || !slices.Equal(one.Lists[0].Hits, list.Hits) {
			t.Fatalf("%s alone: %v, %v; among others: %v", list.Query, one, err, list.Hits)
		}
	}
}

func TestNothingToSearch(t *testing.T) {
	one := ir.NewDocs([]ir.Doc{{ID: "a", Text: "word"}})
	if got, err := Defaults().Rank(t.Context(), one, ir.Docs{}, nil, 2); err != nil || len(got.Lists[0].Hits) != 0 {
		t.Errorf("without documents: %v, %v", got, err)
	}
	if got, err := Defaults().Rank(t.Context(), ir.Docs{}, one, nil, 2); err != nil || len(got.Lists) != 0 {
		t.Errorf("without queries: %v, %v", got, err)
	}
}
