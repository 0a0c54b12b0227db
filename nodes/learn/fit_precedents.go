package learn

import (
	"context"
	"fmt"
	"io"

	"colieeflow/nodes/internal/bm25"
	"colieeflow/nodes/internal/lex"
	"colieeflow/nodes/ir"
)

// FitPrecedents remembers the wording of each training query and of its gold
// documents, as TF-IDF vectors of stems, for learn.precedents.
type FitPrecedents struct {
	Queries ir.Docs   `in:"queries"`
	Docs    ir.Docs   `in:"docs"`
	Labels  ir.Labels `in:"labels"`
}

// A Casebook is what learn.fit_precedents remembers.
type Casebook struct {
	Terms []uint64
	IDF   []float32
	Cases []Precedent
}

// A Precedent is one training query. Gold is the mean of its gold documents' vectors.
type Precedent struct {
	Group       string
	Query, Gold []lex.Count
}

var precedentTerms = lex.Options{Ngrams: []int{1}, Stem: true, Stop: true}

// Run implements engine.Node.
func (n FitPrecedents) Run(ctx context.Context) (Casebook, error) {
	var vocab lex.Vocab
	texts, err := vocab.Learn(ctx, precedentTerms, len(n.Docs.Items), func(i int) string { return n.Docs.Items[i].Text })
	if err != nil {
		return Casebook{}, err
	}
	df, counter := make([]int, vocab.Len()), lex.NewCounter(vocab.Len())
	for _, terms := range texts {
		for _, c := range counter.Count(terms) {
			df[c.ID]++
		}
	}
	book := Casebook{Terms: vocab.Terms(), IDF: make([]float32, len(df))}
	for t := range df {
		book.IDF[t] = bm25.IDF(df[t], len(texts))
	}
	v, groups := book.vectoriser(&vocab), n.Queries.Groups()
	for _, gold := range n.Labels.Queries {
		query := n.Queries.Pieces(gold.Query)
		if query == nil || len(gold.Docs) == 0 {
			continue
		}
		p := Precedent{Group: groups[gold.Query], Query: v.vector(query)}
		for _, id := range gold.Docs {
			doc := n.Docs.Pieces(id)
			if doc == nil {
				return Casebook{}, fmt.Errorf("query %s has the gold document %s, which docs lacks", gold.Query, id)
			}
			for _, c := range v.vector(doc) {
				p.Gold = append(p.Gold, lex.Count{ID: c.ID, N: c.N / float32(len(gold.Docs))})
			}
		}
		book.Cases = append(book.Cases, p)
	}
	return book, nil
}

// Show implements engine.Shower.
func (b Casebook) Show(w io.Writer) error {
	_, err := fmt.Fprintf(w, "%d precedents over %d terms\n", len(b.Cases), len(b.Terms))
	return err
}

// A vectoriser makes TF-IDF vectors of unit length. It serves one goroutine.
type vectoriser struct {
	vocab   *lex.Vocab
	idf     []float32
	scanner *lex.Scanner
	counter *lex.Counter
	ids     []uint32
}

func (b Casebook) vectoriser(vocab *lex.Vocab) *vectoriser {
	return &vectoriser{vocab: vocab, idf: b.IDF, scanner: precedentTerms.Scanner(), counter: lex.NewCounter(len(b.Terms))}
}

func (v *vectoriser) vector(pieces []ir.Doc) []lex.Count {
	v.ids = v.ids[:0]
	for _, piece := range pieces {
		for _, term := range v.scanner.Terms(piece.Text) {
			if id, ok := v.vocab.Find(term); ok {
				v.ids = append(v.ids, id)
			}
		}
	}
	return lex.TFIDF(v.counter.Count(v.ids), v.idf)
}
