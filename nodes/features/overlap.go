package features

import (
	"context"
	"math"
	"slices"

	"colieeflow/nodes/internal/lex"
	"colieeflow/nodes/internal/par"
	"colieeflow/nodes/ir"
)

// Overlap compares the word stems of a whole query and candidate, in the group
// lexical: their Jaccard index and TF-IDF cosine, and the cosine with just the
// candidate's opening and closing, where a case sums itself up. same_case flags
// a near copy of the query.
type Overlap struct {
	// Ranking gives the rows: each query's candidates.
	Ranking ir.Ranking `in:"ranking"`
	Queries ir.Docs    `in:"queries"`
	Corpus  ir.Corpus  `in:"corpus"`

	// Ends is the length of the opening and of the closing, in words that are not
	// function words.
	Ends int `param:"ends" min:"1"`
}

// Run implements engine.Node.
func (n Overlap) Run(ctx context.Context) (ir.Features, error) {
	newCounter := func() *lex.Counter { return lex.NewCounter(len(n.Corpus.Terms)) }
	type parts struct{ whole, opening, closing []lex.Count }
	vectors := make(map[string]*parts, len(n.Corpus.Texts))
	for _, text := range n.Corpus.Texts {
		vectors[text.ID] = new(parts)
	}
	err := par.With(ctx, len(n.Corpus.Texts), newCounter, func(c *lex.Counter, d int) error {
		words := n.Corpus.Texts[d].Words
		ends := min(n.Ends, len(words))
		*vectors[n.Corpus.Texts[d].ID] = parts{n.unit(c.Count(words)), n.unit(c.Count(words[:ends])), n.unit(c.Count(words[len(words)-ends:]))}
		return nil
	})
	if err != nil {
		return ir.Features{}, err
	}
	type scratch struct {
		reader
		*lex.Counter
		query []float32
	}
	newReader := readers(n.Corpus)
	names := named("lexical", "jaccard", "cosine", "opening", "closing", "same_case")
	return pairTable(ctx, n.Ranking, names, func() scratch { return scratch{newReader(), newCounter(), make([]float32, len(n.Corpus.Terms))} }, func(s scratch, b ir.Block) error {
		pieces, err := piecesOf(n.Queries, "queries", b.Query)
		if err != nil {
			return err
		}
		if _, err := s.candidates(b); err != nil {
			return err
		}
		words, _ := s.read(wholeText(pieces), nil)
		query := n.unit(s.Count(words))
		for _, c := range query {
			s.query[c.ID] = c.N
		}
		columns := slices.Collect(slices.Chunk(make([]float64, len(b.X)), len(b.Docs)))
		for d, id := range b.Docs {
			doc := vectors[id]
			cosine, shared := dot(s.query, doc.whole)
			jaccard := ratio(shared, float64(len(query)+len(doc.whole))-shared)
			columns[0][d], columns[1][d], columns[4][d] = jaccard, cosine, flag(jaccard > 0.9)
			columns[2][d], _ = dot(s.query, doc.opening)
			columns[3][d], _ = dot(s.query, doc.closing)
		}
		// Cosines grow with the query's length, so only their differences carry over.
		contest(columns[:4]).standardise()
		setColumns(b, columns...)
		for _, c := range query {
			s.query[c.ID] = 0
		}
		return nil
	})
}

func (n Overlap) unit(bag []lex.Count) []lex.Count { return lex.TFIDF(bag, n.Corpus.IDF) }

// dot returns the product of two vectors, and the number of terms that both have.
func dot(dense []float32, sparse []lex.Count) (product, shared float64) {
	var sum float32
	var both uint32
	for _, c := range sparse {
		x := dense[c.ID]
		sum += x * c.N
		both += min(math.Float32bits(x), 1)
	}
	return float64(sum), float64(both)
}
