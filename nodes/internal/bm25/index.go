package bm25

import (
	"context"
	"math"

	"colieeflow/nodes/internal/lex"
	"colieeflow/nodes/ir"
)

// An index holds only the terms that some query has. Most n-grams of a
// collection are in no query, so it is small, and cheaper to build than to store.
type index struct {
	// The postings of term t are postings[starts[t]:starts[t+1]].
	starts   []int
	postings []posting
}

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
	for t := 2; t < len(next); t++ {
		next[t] += next[t-1]
	}
	x := &index{starts: next[:len(next)-1], postings: make([]posting, next[len(next)-1])}
	mean, gain := float64(max(total, 1))/float64(max(len(pieces), 1)), float32(s.K1+1)
	for i, bag := range bags {
		norm := float32(s.K1 * (1 - s.B + s.B*float64(lengths[i])/mean))
		for _, c := range bag {
			x.postings[next[c.ID+1]] = posting{uint32(i), c.N * gain / (c.N + norm)}
			next[c.ID+1]++
		}
	}
	return x, ctx.Err()
}

// score sets scores[i] to the query's score for the i-th piece.
func (x *index) score(query []lex.Count, scores []float32) {
	clear(scores)
	for _, c := range query {
		postings := x.postings[x.starts[c.ID]:x.starts[c.ID+1]]
		weight := c.N * IDF(len(postings), len(scores))
		for _, p := range postings {
			scores[p.piece] += weight * p.weight
		}
	}
}
