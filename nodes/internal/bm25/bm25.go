// Package bm25 ranks documents with Okapi BM25.
package bm25

import (
	"context"
	"fmt"
	"math"
	"runtime"
	"slices"
	"sync/atomic"

	"colieeflow/engine"
	"colieeflow/nodes/internal/lex"
	"colieeflow/nodes/internal/mat"
	"colieeflow/nodes/internal/par"
	"colieeflow/nodes/ir"
)

// Settings is what the BM25 kinds have in common.
type Settings struct {
	lex.Options
	// K1 sets how quickly repeats of a term in a document stop adding to the score.
	K1 float64 `param:"k1" min:"0"`
	// B sets how much a long document is marked down, from not at all to in full.
	B float64 `param:"b" min:"0" max:"1"`
	// Repeats says how a term that a query has n times counts: n times (all),
	// by the square root of n (sqrt), or once.
	Repeats string `param:"repeats" enum:"all,sqrt,once"`
	// Score is the BM25 score (raw) or its z-score among the query's candidates
	// (z). A query in pieces takes its best piece's score, and only z-scores make
	// pieces comparable, so auto is z for such a query and raw for any other.
	Score string `param:"score" enum:"auto,raw,z"`
}

// Defaults returns the default settings.
func Defaults() Settings {
	return Settings{Ngrams: []int{1}, K1: 1.2, B: 0.75, Repeats: "all", Score: "auto"}
}

// Rank returns each query's k best documents among its candidates, or among all
// when pool is nil. A document in pieces scores as its best piece.
func (s Settings) Rank(ctx context.Context, queries, docs ir.Docs, pool ir.Candidates, k int) (ir.Ranking, error) {
	var vocab lex.Vocab
	terms, collection, err := s.read(ctx, &vocab, queries, docs)
	if err != nil {
		return ir.Ranking{}, err
	}
	x := collection.invert(&vocab)
	queryIDs, queryStarts := queries.Texts()
	docIDs, docStarts := docs.Texts()
	// Pieces of queries are scored in batches: large for the matrix product, but
	// within 32 MB, and enough of them for every core.
	batch := max(1, min(256, 8<<20/max(len(docs.Items), 1), len(terms)/(2*runtime.GOMAXPROCS(0))+1))
	step := max(1, batch*len(queryIDs)/max(len(terms), 1))
	lists := make([]ir.List, len(queryIDs))
	var done, unmatched atomic.Int64
	err = par.With(ctx, (len(queryIDs)+step-1)/step, func() *searcher {
		return &searcher{
			Settings: s, index: x, counter: lex.NewCounter(vocab.Len()), docStarts: docStarts,
			scores: mat.New(batch, x.dense.Cols), weights: mat.New(batch, x.dense.Rows),
			allowed: slices.Repeat([]bool{true}, len(docIDs)), byDoc: make([]float64, len(docIDs)), best: make([]float64, len(docIDs)),
		}
	}, func(w *searcher, task int) error {
		from, to := task*step, min((task+1)*step, len(queryIDs))
		w.waiting = terms[queryStarts[from]:queryStarts[to]]
		for q := from; q < to && ctx.Err() == nil; q++ {
			if pool != nil && !pool.Mask(queryIDs[q], docIDs, w.allowed) {
				return fmt.Errorf("query %s is not in the pool: make the pool from the same queries", queryIDs[q])
			}
			best, matched := w.search(queryStarts[q+1] - queryStarts[q])
			if !matched && len(best) > 0 {
				unmatched.Add(1)
			}
			lists[q] = ir.List{Query: queryIDs[q], Hits: topHits(best, w.candidates, docIDs, k)}
			engine.Progress(ctx, int(done.Add(1)), len(lists))
		}
		return nil
	})
	if err != nil {
		return ir.Ranking{}, err
	}
	return finish(ctx, lists, unmatched.Load())
}

func finish(ctx context.Context, lists []ir.List, unmatched int64) (ir.Ranking, error) {
	if unmatched > 0 {
		engine.Notef(ctx, "%d of %d queries share no term with any candidate, so their order means nothing", unmatched, len(lists))
	}
	return ir.NewRanking(lists)
}

// A searcher scores a run of queries, in order, on one goroutine.
type searcher struct {
	Settings
	index     *index
	counter   *lex.Counter
	docStarts []int

	// waiting holds the pieces that are yet to be scored, and ready the scores of
	// those that are yet to be used.
	waiting         [][]uint32
	ready           mat.Matrix
	scores, weights mat.Matrix

	allowed     []bool
	candidates  []int
	byDoc, best []float64
}

// next returns the next piece's scores.
func (w *searcher) next() []float32 {
	if w.ready.Rows == 0 {
		bags := make([][]lex.Count, min(w.scores.Rows, len(w.waiting)))
		for i := range bags {
			bags[i] = w.weigh(w.counter.Count(w.waiting[i]))
		}
		w.waiting, w.ready = w.waiting[len(bags):], w.scores.Slice(0, len(bags))
		w.index.score(bags, w.ready, w.weights.Slice(0, len(bags)))
	}
	scores := w.ready.Row(0)
	w.ready = w.ready.Slice(1, w.ready.Rows)
	return scores
}

// search returns the scores of the allowed documents for the next query, and
// whether any shares a term with it.
func (w *searcher) search(pieces int) (best []float64, matched bool) {
	w.candidates = w.candidates[:0]
	for d, ok := range w.allowed {
		if ok {
			w.candidates = append(w.candidates, d)
		}
	}
	byDoc, best := w.byDoc[:len(w.candidates)], w.best[:len(w.candidates)]
	clear(best)
	for range pieces {
		scores, total := w.next(), 0.0
		for i, d := range w.candidates {
			score := scores[w.docStarts[d]]
			for _, other := range scores[w.docStarts[d]+1 : w.docStarts[d+1]] {
				score = max(score, other)
			}
			byDoc[i], total = float64(score), total+float64(score)
		}
		if total > 0 {
			w.keepBest(best, byDoc, pieces, !matched)
			matched = true
		}
	}
	return best, matched
}

// keepBest adds the scores of one of a query's pieces, which it may change, to the best so far.
func (s Settings) keepBest(best, scores []float64, pieces int, first bool) {
	if s.Score == "z" || s.Score == "auto" && pieces > 1 {
		Standardise(scores)
	}
	for i, score := range scores {
		if first || score > best[i] {
			best[i] = score
		}
	}
}

// weigh turns a query's counts into weights, in place.
func (s Settings) weigh(bag []lex.Count) []lex.Count {
	for i, c := range bag {
		switch s.Repeats {
		case "sqrt":
			bag[i].N = float32(math.Sqrt(float64(c.N)))
		case "once":
			bag[i].N = 1
		}
	}
	return bag
}

// Standardise turns scores into z-scores, in place. Equal scores become 0.
func Standardise(scores []float64) {
	var mean, spread float64
	for _, x := range scores {
		mean += x
	}
	mean /= float64(len(scores))
	for _, x := range scores {
		spread += (x - mean) * (x - mean)
	}
	scale := 0.0
	if spread = math.Sqrt(spread / float64(len(scores))); spread > 1e-12*math.Abs(mean) {
		scale = 1 / spread
	}
	for i, x := range scores {
		scores[i] = (x - mean) * scale
	}
}

// topHits returns the k best candidates. Going from the last id to the first
// lets a tie with the k-th best be passed over.
func topHits(scores []float64, candidates []int, ids []string, k int) []ir.Hit {
	k = min(k, len(scores))
	hits, floor := make([]ir.Hit, 0, min(2*k, len(scores))), math.Inf(-1)
	for i, score := range slices.Backward(scores) {
		if score <= floor {
			continue
		}
		if hits = append(hits, ir.Hit{ID: ids[candidates[i]], Score: score}); len(hits) == 2*k {
			slices.SortFunc(hits, ir.CompareHits)
			hits, floor = hits[:k], hits[k-1].Score
		}
	}
	slices.SortFunc(hits, ir.CompareHits)
	return slices.Clone(hits[:k])
}
