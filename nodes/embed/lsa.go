package embed

import (
	"context"

	"colieeflow/nodes/internal/lex"
	"colieeflow/nodes/internal/lsa"
	"colieeflow/nodes/internal/mat"
	"colieeflow/nodes/ir"
)

// LSA gives each text, or each piece, a vector of length 1 in a space made by
// embed.fit_lsa. A piece with no known term gets zeros, and matches nothing.
type LSA struct {
	Model ir.LSA  `in:"model"`
	Docs  ir.Docs `in:"docs"`
}

// Run implements engine.Node.
func (n LSA) Run(ctx context.Context) (ir.Vectors, error) {
	vocab := lex.NewVocab(n.Model.Terms)
	terms, vectors := mat.Of(vocab.Len(), n.Model.Dim, n.Model.Vectors), mat.New(len(n.Docs.Items), n.Model.Dim)
	err := vocab.Bags(ctx, n.Model.Options, vectors.Rows, func(i int) string { return n.Docs.Items[i].Text }, func(i int, bag []lex.Count, _ int) {
		for j := range bag {
			bag[j].N = lex.Sublinear(bag[j].N)
		}
		lsa.Project(vectors.Row(i), bag, terms)
		mat.Normalize(vectors.Row(i))
	})
	ids, starts := n.Docs.Texts()
	return ir.Vectors{Space: n.Model.Space, Dim: n.Model.Dim, IDs: ids, Starts: starts, Data: vectors.Data}, err
}
