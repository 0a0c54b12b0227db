package bm25

import (
	"context"
	"slices"
	"strings"
	"sync/atomic"

	"colieeflow/engine"
	"colieeflow/nodes/internal/lex"
	"colieeflow/nodes/internal/par"
	"colieeflow/nodes/ir"
)

// Rerank is Rank for all the documents of each list, which the queries and docs must
// have. It reads only those, so its time does not grow with queries times collection.
func (s Settings) Rerank(ctx context.Context, queries, docs ir.Docs, ranking ir.Ranking) (ir.Ranking, error) {
	queries = queries.Keep(func(id string) bool {
		_, ok := ranking.Find(id)
		return ok
	})
	var vocab lex.Vocab
	terms, c, err := s.read(ctx, &vocab, queries, docs)
	if err != nil {
		return ir.Ranking{}, err
	}
	_, queryStarts := queries.Texts()
	docIDs, docStarts := docs.Texts()
	lists := make([]ir.List, len(ranking.Lists))
	var done, unmatched atomic.Int64
	err = par.With(ctx, len(lists), func() *rescorer {
		return &rescorer{Settings: s, collection: c, counter: lex.NewCounter(vocab.Len()), last: make([]int32, vocab.Len())}
	}, func(r *rescorer, q int) error {
		hits := slices.Clone(ranking.Lists[q].Hits)
		// In the order of their ids, so that rounding does not depend on the order given.
		slices.SortFunc(hits, func(a, b ir.Hit) int { return strings.Compare(a.ID, b.ID) })
		candidates := make([][][]lex.Count, len(hits))
		for i, hit := range hits {
			d, _ := slices.BinarySearch(docIDs, hit.ID)
			candidates[i] = c.bags[docStarts[d]:docStarts[d+1]]
		}
		best, matched := r.score(terms[queryStarts[q]:queryStarts[q+1]], candidates)
		if !matched && len(hits) > 0 {
			unmatched.Add(1)
		}
		for i := range hits {
			hits[i].Score = best[i]
		}
		lists[q] = ir.List{Query: ranking.Lists[q].Query, Hits: hits}
		engine.Progress(ctx, int(done.Add(1)), len(lists))
		return nil
	})
	if err != nil {
		return ir.Ranking{}, err
	}
	return finish(ctx, lists, unmatched.Load())
}

// A rescorer indexes one query at a time, and passes its candidates through that.
type rescorer struct {
	Settings
	collection
	counter *lex.Counter
	// The uses of a term are a chain in uses, which starts at last[term] and ends at 0.
	last []int32
	uses []use
}

// A use is a term's weight in one piece of the query.
type use struct {
	term          uint32
	piece, before int32
	weight        float32
}

// score returns each candidate's score, and whether any shares a term with the query.
func (r *rescorer) score(query [][]uint32, candidates [][][]lex.Count) (best []float64, matched bool) {
	r.uses = append(r.uses[:0], use{})
	for p, piece := range query {
		for _, c := range r.weigh(r.counter.Count(piece)) {
			r.uses = append(r.uses, use{c.ID, int32(p), r.last[c.ID], c.N * r.idf[c.ID]})
			r.last[c.ID] = int32(len(r.uses) - 1)
		}
	}
	n := len(candidates)
	scores, sums := make([]float64, len(query)*n), make([]float64, len(query))
	for d, pieces := range candidates {
		for _, bag := range pieces {
			clear(sums)
			for _, c := range bag {
				for at := r.last[c.ID]; at != 0; at = r.uses[at].before {
					sums[r.uses[at].piece] += float64(r.uses[at].weight * c.N)
				}
			}
			for p, sum := range sums {
				// Rounded, so that the same terms in another order still tie.
				scores[p*n+d] = max(scores[p*n+d], float64(float32(sum)))
			}
		}
	}
	for _, u := range r.uses[1:] {
		r.last[u.term] = 0
	}
	best = make([]float64, n)
	for p := range query {
		if byDoc := scores[p*n:][:n]; n > 0 && slices.Max(byDoc) > 0 {
			r.keepBest(best, byDoc, len(query), !matched)
			matched = true
		}
	}
	return best, matched
}
