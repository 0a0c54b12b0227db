// Package bm25 ranks documents with Okapi BM25.
package bm25

import (
	"context"
	"errors"
	"math"
	"slices"
	"sync/atomic"

	"colieeflow/engine"
	"colieeflow/nodes/internal/lex"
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
	return Settings{Options: lex.Options{Ngrams: []int{1}}, K1: 1.2, B: 0.75, Repeats: "all", Score: "auto"}
}

// Rank returns each query's k best documents among its candidates, or among all
// when pool is nil. A document in pieces scores as its best piece.
func (s Settings) Rank(ctx context.Context, queries, docs ir.Docs, pool ir.Candidates, k int) (ir.Ranking, error) {
	var vocab lex.Vocab
	terms, err := vocab.Learn(ctx, s.Options, len(queries.Items), func(i int) string { return queries.Items[i].Text })
	if err != nil {
		return ir.Ranking{}, err
	}
	x, err := s.index(ctx, &vocab, docs.Items)
	if err != nil {
		return ir.Ranking{}, err
	}
	queryIDs, queryStarts := queries.Texts()
	docIDs, docStarts := docs.Texts()
	type scratch struct {
		*lex.Counter
		allowed     []bool
		candidates  []int
		byPiece     []float32
		byDoc, best []float64
	}
	lists := make([]ir.List, len(queryIDs))
	var done, unmatched atomic.Int64
	err = par.With(ctx, len(queryIDs), func() *scratch {
		return &scratch{
			Counter: lex.NewCounter(vocab.Len()), allowed: slices.Repeat([]bool{true}, len(docIDs)),
			byPiece: make([]float32, len(docs.Items)), byDoc: make([]float64, len(docIDs)), best: make([]float64, len(docIDs)),
		}
	}, func(w *scratch, q int) error {
		if pool != nil && !pool.Mask(queryIDs[q], docIDs, w.allowed) {
			return errors.New("query " + queryIDs[q] + " is not in the pool: make the pool from the same queries")
		}
		w.candidates = w.candidates[:0]
		for d, ok := range w.allowed {
			if ok {
				w.candidates = append(w.candidates, d)
			}
		}
		pieces := terms[queryStarts[q]:queryStarts[q+1]]
		byDoc, best := w.byDoc[:len(w.candidates)], w.best[:len(w.candidates)]
		clear(best)
		matched := false
		for _, piece := range pieces {
			x.score(s.weigh(w.Count(piece)), w.byPiece)
			top := float32(0)
			for i, d := range w.candidates {
				score := slices.Max(w.byPiece[docStarts[d]:docStarts[d+1]])
				byDoc[i], top = float64(score), max(top, score)
			}
			if top == 0 {
				continue
			}
			if s.Score == "z" || s.Score == "auto" && len(pieces) > 1 {
				Standardise(byDoc)
			}
			for i, score := range byDoc {
				if !matched || score > best[i] {
					best[i] = score
				}
			}
			matched = true
		}
		if !matched && len(best) > 0 {
			unmatched.Add(1)
		}
		lists[q] = ir.List{Query: queryIDs[q], Hits: topHits(best, w.candidates, docIDs, k)}
		engine.Progress(ctx, int(done.Add(1)), len(lists))
		return nil
	})
	if err != nil {
		return ir.Ranking{}, err
	}
	if n := unmatched.Load(); n > 0 {
		engine.Notef(ctx, "%d of %d queries share no term with any candidate, so their order means nothing", n, len(lists))
	}
	return ir.NewRanking(lists)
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
