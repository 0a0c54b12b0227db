// Package maxsim finds each query's best documents by late interaction: the sum,
// over the query's vectors, of the best dot product with a vector of the document.
//
// Where that is quicker, it first screens all pairs in 8 or 16 bits, with a bound on
// the error, and then computes in float32 only the products that the bound leaves
// open. The result has the same bits as computing them all.
package maxsim

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"runtime"
	"slices"
	"sync"
	"sync/atomic"

	"colieeflow/engine"
	"colieeflow/nodes/internal/mat"
	"colieeflow/nodes/internal/par"
	"colieeflow/nodes/ir"
)

// Score returns the MaxSim of two texts, each given as vectors one after another.
func Score(query, doc []float32, dim int) (sum float64) {
	for q := range slices.Chunk(query, dim) {
		sum += float64(bestMatch(q, doc))
	}
	return sum
}

// bestMatch returns the highest product of q with a vector of doc.
func bestMatch(q, doc []float32) float32 {
	best := float32(math.Inf(-1))
	for d := range slices.Chunk(doc, len(q)) {
		best = max(best, mat.Dot(q, d))
	}
	return best
}

// Search returns each query's k best documents among its candidates, or among
// all when pool is nil. A text with no vectors matches nothing.
func Search(ctx context.Context, queries, docs ir.Vectors, pool ir.Candidates, k int) ([]ir.List, error) {
	s, err := newSearch(ctx, queries, docs, pool, k)
	if err != nil {
		return nil, err
	}
	var x *screener
	if mat.FastIntegers() && docs.Dim <= mat.MaxDim && s.worthScreening() {
		if x, err = newScreener(ctx, s); err != nil {
			return nil, err
		}
	}
	return s.run(ctx, x)
}

type search struct {
	queries, docs ir.Vectors
	pool          ir.Candidates
	k             int
	// byQuery and byDoc count the allowed pairs of each text.
	byQuery, byDoc []int
	// dots counts the pairs of vectors in allowed pairs of texts.
	dots float64
}

func chunks(v ir.Vectors, i int) int { return v.Starts[i+1] - v.Starts[i] }

func newSearch(ctx context.Context, queries, docs ir.Vectors, pool ir.Candidates, k int) (*search, error) {
	if err := queries.Comparable(docs); err != nil {
		return nil, err
	}
	s := &search{queries: queries, docs: docs, pool: pool, k: k, byQuery: make([]int, len(queries.IDs)), byDoc: make([]int, len(docs.IDs))}
	var mu sync.Mutex
	return s, par.With(ctx, len(queries.IDs), func() []bool { return make([]bool, len(docs.IDs)) }, func(allowed []bool, q int) error {
		if !s.mask(q, allowed) {
			return fmt.Errorf("query %s is not in the pool: make the pool from the same queries", queries.IDs[q])
		}
		mu.Lock()
		defer mu.Unlock()
		pairs, rows, starts := 0, 0, docs.Starts
		for d, ok := range allowed {
			if ok {
				s.byDoc[d]++
				pairs, rows = pairs+1, rows+starts[d+1]-starts[d]
			}
		}
		s.byQuery[q], s.dots = pairs, s.dots+float64(rows*chunks(queries, q))
		return nil
	})
}

// mask marks a query's candidates, and reports whether the pool knows the query.
func (s *search) mask(q int, allowed []bool) bool {
	known := s.pool == nil || s.pool.Mask(s.queries.IDs[q], s.docs.IDs, allowed)
	all, asks, starts := s.pool == nil, chunks(s.queries, q) > 0, s.docs.Starts
	for d := range allowed {
		allowed[d] = (all || allowed[d]) && asks && starts[d+1] > starts[d]
	}
	return known
}

// worthScreening compares the two methods' work, counted in float32 dot products.
func (s *search) worthScreening() bool {
	const quantise, byteProduct, rescore = 40, 0.15, 2
	var rows, scattered float64
	for d, pairs := range s.byDoc {
		rows += float64(min(pairs, 1) * chunks(s.docs, d))
		// At worst, a pair has a panel and whole tiles to itself.
		scattered += float64(pairs*(chunks(s.docs, d)+mat.Spare)) * mat.Lanes
	}
	var lanes, rescored float64
	for q, pairs := range s.byQuery {
		lanes, rescored = lanes+float64(chunks(s.queries, q)), rescored+float64(min(pairs, s.k)*chunks(s.queries, q))
	}
	return quantise*(rows+lanes)+byteProduct*min(rows*(lanes+mat.Lanes), s.dots+scattered)+rescore*rescored < s.dots
}

// inOrder lists the texts that are in some pair, those in the fewest first. A
// filter by date then allows a staircase, and most tiles lie on one side of it.
func inOrder(pairs []int) (order []int) {
	for i, n := range pairs {
		if n > 0 {
			order = append(order, i)
		}
	}
	slices.SortStableFunc(order, func(a, b int) int { return cmp.Compare(pairs[a], pairs[b]) })
	return order
}

// batches divides the queries into runs that each share one pass over the
// documents. The heaviest come first, so that the cores finish together.
func (s *search) batches() (all [][]int) {
	// A batch's vectors should stay in the last cache, and its results within a budget.
	const cache, budget = 4 << 20, 64 << 20
	left, rows := len(s.queries.Data)/s.queries.Dim, len(s.docs.Data)/s.docs.Dim
	mostLanes, mostQueries := min(cache/4/s.queries.Dim, budget/(rows/8+4*len(s.docs.IDs)), 512), budget/18/len(s.docs.IDs)
	order, room := inOrder(s.byQuery), 0
	slices.Reverse(order)
	for i := range order {
		s.fill(order[i:], room)
		q := order[i]
		n := chunks(s.queries, q)
		if n > room || len(all[len(all)-1]) >= mostQueries {
			lanes := max(2*mat.Lanes, min(mostLanes, left/runtime.GOMAXPROCS(0)))
			if len(all) < runtime.GOMAXPROCS(0) {
				// A worker's first batch shows which screen suits the data, and may be done twice.
				lanes = 2 * mat.Lanes
			}
			// A long query leaves room in its last panel only.
			all, room = append(all, nil), max(lanes, n+mat.Lanes-1)/mat.Lanes*mat.Lanes
		}
		all[len(all)-1], room, left = append(all[len(all)-1], q), room-n, left-n
	}
	return all
}

// fill moves a query that suits the lanes left in a batch to the front, from among
// the next few: one that takes them all or, if the first is too long, one that fits.
func (s *search) fill(queries []int, room int) {
	queries = queries[:min(len(queries), 32)]
	i := slices.IndexFunc(queries, func(q int) bool { return chunks(s.queries, q) == room })
	if i < 0 {
		i = max(0, slices.IndexFunc(queries, func(q int) bool { return chunks(s.queries, q) < room }))
	}
	queries[0], queries[i] = queries[i], queries[0]
}

// A batch is one worker's queries, with a score for each of them and each document.
type batch struct {
	*search
	members []int
	allowed [][]bool
	scores  [][]float64 // -Inf where a pair is ruled out
	screen
}

// run screens with x, or computes every product if x is nil.
func (s *search) run(ctx context.Context, x *screener) ([]ir.List, error) {
	lists := make([]ir.List, len(s.queries.IDs))
	for q, id := range s.queries.IDs {
		lists[q].Query = id
	}
	if s.dots == 0 {
		return lists, nil
	}
	batches, done := s.batches(), atomic.Int64{}
	return lists, par.With(ctx, len(batches), func() *batch { return &batch{search: s} }, func(b *batch, i int) error {
		var err error
		if b.members = batches[i]; x != nil {
			err = b.scoreScreened(ctx, x)
		} else {
			err = b.scoreAll(ctx)
		}
		if err != nil {
			return err
		}
		for m, q := range b.members {
			lists[q].Hits = b.best(b.scores[m])
		}
		engine.Progress(ctx, int(done.Add(int64(len(b.members)))), len(lists))
		return nil
	})
}

// reset gives each allowed pair the score 0.
func (b *batch) reset() {
	for m, q := range b.members {
		if m == len(b.scores) {
			b.allowed, b.scores = append(b.allowed, make([]bool, len(b.docs.IDs))), append(b.scores, make([]float64, len(b.docs.IDs)))
		}
		b.mask(q, b.allowed[m])
		for d, ok := range b.allowed[m] {
			if b.scores[m][d] = 0; !ok {
				b.scores[m][d] = math.Inf(-1)
			}
		}
	}
}

func (b *batch) scoreAll(ctx context.Context) error {
	b.reset()
	for d := 0; d < len(b.docs.IDs) && ctx.Err() == nil; d++ {
		for m, q := range b.members {
			if !b.allowed[m][d] {
				continue
			}
			score := Score(b.queries.Rows(q), b.docs.Rows(d), b.docs.Dim)
			if b.scores[m][d] = score; math.IsNaN(score) || math.IsInf(score, 0) {
				return fmt.Errorf("query %s, document %s: the score is %v", b.queries.IDs[q], b.docs.IDs[d], score)
			}
		}
	}
	return ctx.Err()
}

func (s *search) best(scores []float64) (hits []ir.Hit) {
	floor := kth(scores, s.k)
	for d, score := range scores {
		if score >= floor {
			hits = append(hits, ir.Hit{ID: s.docs.IDs[d], Score: score})
		}
	}
	slices.SortFunc(hits, ir.CompareHits)
	return slices.Clone(hits[:min(len(hits), s.k)])
}

// kth returns the k-th highest finite score, or a number below all of them.
func kth(scores []float64, k int) float64 {
	if k > len(scores) {
		return -math.MaxFloat64
	}
	heap := slices.Repeat([]float64{-math.MaxFloat64}, k)
	for _, score := range scores {
		if score <= heap[0] {
			continue
		}
		i := 0
		for child := 1; child < k; i, child = child, 2*child+1 {
			if child+1 < k && heap[child+1] < heap[child] {
				child++
			}
			if heap[child] >= score {
				break
			}
			heap[i] = heap[child]
		}
		heap[i] = score
	}
	return heap[0]
}
