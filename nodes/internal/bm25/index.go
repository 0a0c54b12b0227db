package bm25

import (
	"cmp"
	"context"
	"math"
	"slices"

	"colieeflow/nodes/internal/lex"
	"colieeflow/nodes/internal/mat"
	"colieeflow/nodes/ir"
)

// An index holds only the terms that some query has. Most n-grams of a
// collection are in no query, so it is small, and cheaper to build than to store.
type index struct {
	// The postings of term t are postings[starts[t]:starts[t+1]].
	starts   []int
	postings []posting
	// A common term has no postings, but row rowOf[t] of dense; others have -1.
	rowOf []int32
	dense mat.Matrix
	idf   []float32
}

// A term is common when more than one piece in so many has it. From there on,
// vector arithmetic over all pieces is faster than following postings.
const common = 7

// A query with so many distinct terms has enough of the common ones to go
// through a matrix product.
const longQuery = 200

// A posting is a term's weight in one piece of a document, without its IDF.
type posting struct {
	piece  uint32
	weight float32
}

// IDF is Lucene's form of the inverse document frequency, which is never negative.
func IDF(df, docs int) float32 {
	return float32(math.Log1p((float64(docs-df) + 0.5) / (float64(df) + 0.5)))
}

func (s Settings) index(ctx context.Context, vocab *lex.Vocab, pieces []ir.Doc) (*index, error) {
	bags, lengths := make([][]lex.Count, len(pieces)), make([]int, len(pieces))
	err := vocab.Bags(ctx, s.Options, len(pieces), func(i int) string { return pieces[i].Text }, func(i int, bag []lex.Count, length int) {
		bags[i], lengths[i] = bag, length
	})
	if err != nil {
		return nil, err
	}
	// next[t+1] counts the postings of t, then is where its next one goes.
	next, total := make([]int, vocab.Len()+2), 0
	for i, bag := range bags {
		total += lengths[i]
		for _, c := range bag {
			next[c.ID+2]++
		}
	}
	x := &index{rowOf: slices.Repeat([]int32{-1}, vocab.Len()), idf: make([]float32, vocab.Len())}
	var rows []int
	for t, df := range next[2:] {
		if df > 0 {
			x.idf[t] = IDF(df, len(pieces))
		}
		if df*common > len(pieces) {
			rows, next[t+2] = append(rows, t), 0
		}
		next[t+2] += next[t+1]
	}
	// In the order of their hashes, so that rounding does not depend on other queries.
	terms := vocab.Terms()
	slices.SortFunc(rows, func(a, b int) int { return cmp.Compare(terms[a], terms[b]) })
	for row, t := range rows {
		x.rowOf[t] = int32(row)
	}
	x.starts, x.postings, x.dense = next[:len(next)-1], make([]posting, next[len(next)-1]), mat.New(len(rows), len(pieces))
	mean, gain := float64(max(total, 1))/float64(max(len(pieces), 1)), float32(s.K1+1)
	for i, bag := range bags {
		norm := float32(s.K1 * (1 - s.B + s.B*float64(lengths[i])/mean))
		for _, c := range bag {
			weight := c.N * gain / (c.N + norm)
			if row := x.rowOf[c.ID]; row >= 0 {
				x.dense.Data[int(row)*len(pieces)+i] = weight
			} else {
				x.postings[next[c.ID+1]] = posting{uint32(i), weight}
				next[c.ID+1]++
			}
		}
		bags[i] = nil
	}
	return x, ctx.Err()
}

// score sets each row of scores to one query's score for each piece. weights is
// space for a row of the common terms' weights for each query.
func (x *index) score(queries [][]lex.Count, scores, weights mat.Matrix) {
	clear(weights.Data)
	multiply := false
	for q, query := range queries {
		if len(query) < longQuery {
			continue
		}
		multiply = true
		for _, c := range query {
			if row := x.rowOf[c.ID]; row >= 0 {
				weights.Row(q)[row] = c.N * x.idf[c.ID]
			}
		}
	}
	if multiply {
		mat.Mul(scores, weights, x.dense)
	} else {
		clear(scores.Data[:scores.Rows*scores.Cols])
	}
	for q, query := range queries {
		sums := scores.Row(q)
		for _, c := range query {
			weight := c.N * x.idf[c.ID]
			if row := x.rowOf[c.ID]; row >= 0 && len(query) < longQuery {
				mat.Axpy(weight, x.dense.Row(int(row)), sums)
			}
			for _, p := range x.postings[x.starts[c.ID]:x.starts[c.ID+1]] {
				sums[p.piece] += float32(weight * p.weight)
			}
		}
	}
}
