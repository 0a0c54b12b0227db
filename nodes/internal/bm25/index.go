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

// A collection is the pieces of the documents, as bags of the terms that some query has.
type collection struct {
	// bags holds each term's weight in place of its count, without its IDF.
	bags [][]lex.Count
	df   []int
	idf  []float32
}

// read returns the terms of each piece of the queries, and the documents in those terms.
func (s Settings) read(ctx context.Context, vocab *lex.Vocab, queries, docs ir.Docs) (terms [][]uint32, c collection, err error) {
	terms, err = vocab.Learn(ctx, s.Options, len(queries.Items), func(i int) string { return queries.Items[i].Text })
	if err != nil {
		return nil, c, err
	}
	n := len(docs.Items)
	c = collection{bags: make([][]lex.Count, n), df: make([]int, vocab.Len()), idf: make([]float32, vocab.Len())}
	lengths, total := make([]int, n), 0
	err = vocab.Bags(ctx, s.Options, n, func(i int) string { return docs.Items[i].Text }, func(i int, bag []lex.Count, length int) {
		c.bags[i], lengths[i] = bag, length
	})
	for _, length := range lengths {
		total += length
	}
	mean, gain := float64(max(total, 1))/float64(max(n, 1)), float32(s.K1+1)
	for i, bag := range c.bags {
		norm := float32(s.K1 * (1 - s.B + s.B*float64(lengths[i])/mean))
		for j, count := range bag {
			bag[j].N = count.N * gain / (count.N + norm)
			c.df[count.ID]++
		}
	}
	for t, df := range c.df {
		if df > 0 {
			c.idf[t] = IDF(df, n)
		}
	}
	return terms, c, err
}

// invert uses up the collection's bags.
func (c collection) invert(vocab *lex.Vocab) *index {
	// next[t+1] is where the next posting of t goes.
	n, next := len(c.bags), make([]int, len(c.df)+2)
	x := &index{rowOf: slices.Repeat([]int32{-1}, len(c.df)), idf: c.idf}
	var rows []int
	for t, df := range c.df {
		if df*common > n {
			rows, df = append(rows, t), 0
		}
		next[t+2] = next[t+1] + df
	}
	// In the order of their hashes, so that rounding does not depend on other queries.
	terms := vocab.Terms()
	slices.SortFunc(rows, func(a, b int) int { return cmp.Compare(terms[a], terms[b]) })
	for row, t := range rows {
		x.rowOf[t] = int32(row)
	}
	x.starts, x.postings, x.dense = next[:len(next)-1], make([]posting, next[len(next)-1]), mat.New(len(rows), n)
	for i, bag := range c.bags {
		for _, term := range bag {
			if row := x.rowOf[term.ID]; row >= 0 {
				x.dense.Data[int(row)*n+i] = term.N
			} else {
				x.postings[next[term.ID+1]] = posting{uint32(i), term.N}
				next[term.ID+1]++
			}
		}
		c.bags[i] = nil
	}
	return x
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
