package embed

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/binary"
	"fmt"
	"math"
	"slices"

	"colieeflow/nodes/internal/lex"
	"colieeflow/nodes/internal/lsa"
	"colieeflow/nodes/ir"
)

// FitLSA fits a latent semantic space to a collection: the leading singular
// vectors of its TF-IDF matrix. With embed.lsa it gives dense retrieval that
// needs no model. It reads no labels.
type FitLSA struct {
	// Docs holds the texts, best in chunks of a few hundred words.
	Docs ir.Docs `in:"docs"`

	// Dim is the number of dimensions. A small collection gets fewer.
	Dim int `param:"dim" min:"1" max:"2048"`
	// Sample is the most chunks that are used. They are taken at even steps.
	Sample int `param:"sample" min:"1"`
	// Terms is the most terms that are kept: those in the most chunks.
	Terms int `param:"terms" min:"1"`
	// Iterations is the number of passes that refine the singular vectors.
	Iterations int `param:"iterations" min:"0"`
	// Seed sets the random start.
	Seed int `param:"seed"`
	lex.Options
}

var fitLSADefaults = FitLSA{
	Dim: 128, Sample: 16000, Terms: 12000, Iterations: 2,
	Ngrams: []int{1}, Stem: true, Stop: true,
}

// Run implements engine.Node.
func (n FitLSA) Run(ctx context.Context) (ir.LSA, error) {
	var vocab lex.Vocab
	size := min(n.Sample, len(n.Docs.Items))
	texts, err := vocab.Learn(ctx, n.Options, size, func(i int) string { return n.Docs.Items[i*len(n.Docs.Items)/size].Text })
	if err != nil {
		return ir.LSA{}, err
	}
	if vocab.Len() == 0 {
		return ir.LSA{}, fmt.Errorf("the %d texts hold no term to fit a space to", size)
	}
	counter, df, rows := lex.NewCounter(vocab.Len()), make([]int, vocab.Len()), make([][]lex.Count, size)
	for i, text := range texts {
		rows[i] = counter.Count(text)
		for _, c := range rows[i] {
			df[c.ID]++
		}
	}
	kept := make([]int, len(df))
	for id := range kept {
		kept[id] = id
	}
	slices.SortStableFunc(kept, func(a, b int) int { return cmp.Compare(df[b], df[a]) })
	kept = kept[:min(n.Terms, len(kept))]
	model, terms := ir.LSA{Options: n.Options}, vocab.Terms()
	column, idf := slices.Repeat([]int{-1}, len(df)), make([]float32, len(kept))
	for i, id := range kept {
		column[id], idf[i] = i, float32(1+math.Log(float64(1+size)/float64(1+df[id])))
		model.Terms = append(model.Terms, terms[id])
	}
	for i, bag := range rows {
		row := bag[:0]
		for _, c := range bag {
			if j := column[c.ID]; j >= 0 {
				row = append(row, lex.Count{ID: uint32(j), N: c.N})
			}
		}
		rows[i] = lex.TFIDF(row, idf)
	}
	basis, err := lsa.Basis(ctx, rows, len(kept), n.Dim, n.Iterations, uint64(n.Seed))
	if err != nil {
		return ir.LSA{}, err
	}
	model.Dim, model.Vectors = basis.Cols, basis.Data[:basis.Rows*basis.Cols]
	for i := range model.Vectors {
		model.Vectors[i] *= idf[i/model.Dim]
	}
	digest := sha256.New()
	fmt.Fprint(digest, model.Options)
	for _, numbers := range []any{model.Terms, model.Vectors} {
		if err := binary.Write(digest, binary.LittleEndian, numbers); err != nil {
			return ir.LSA{}, err
		}
	}
	model.Space = fmt.Sprintf("lsa:%x", digest.Sum(nil)[:8])
	return model, nil
}
