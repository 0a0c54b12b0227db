package features

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"

	"gonum.org/v1/gonum/floats"

	"colieeflow/nodes/internal/mat"
	"colieeflow/nodes/ir"
)

// Vectors compares the embeddings of a query's pieces, such as its propositions,
// with those of each candidate's pieces. Each piece of the query takes its best
// cosine with the candidate. The columns are the highest of these (max), their
// mean, the highest z-score among the candidates (z), the widest lead over the
// other candidates (lead, positive when it holds a piece's best match), the sum of
// reciprocal ranks (votes), and a histogram.
type Vectors struct {
	// Ranking gives the rows: each query's candidates.
	Ranking ir.Ranking `in:"ranking"`
	// Queries and Docs hold vectors of length 1, from one model.
	Queries ir.Vectors `in:"queries"`
	Docs    ir.Vectors `in:"docs"`

	// Group is the group of the columns.
	Group string `param:"group"`
	// Name starts each column's name, so that several models can share a group.
	Name string `param:"name"`
	// Bins divides the cosines from 0 to 1 into a histogram; 0 leaves it out.
	Bins int `param:"bins" min:"0" max:"100"`
}

// Run implements engine.Node.
func (n Vectors) Run(ctx context.Context) (ir.Features, error) {
	if err := n.Queries.Comparable(n.Docs); err != nil {
		return ir.Features{}, err
	}
	if n.Docs.Dim == 0 {
		return ir.Features{}, errors.New("there are no vectors")
	}
	names := []string{"max", "mean", "z", "lead", "votes"}
	for i := range n.Bins {
		names = append(names, "bin"+strconv.Itoa(i+1))
	}
	for i, name := range names {
		names[i] = n.Name + "_" + name
	}
	matrix := func(v ir.Vectors, id string) (mat.Matrix, error) {
		rows, _ := v.Find(id)
		if len(rows) == 0 {
			return mat.Matrix{}, fmt.Errorf("the ranking has %s, which has no vector", id)
		}
		return mat.Of(len(rows)/v.Dim, v.Dim, rows), nil
	}
	return pairTable(ctx, n.Ranking, named(n.Group, names...), func() *[]float32 { return new([]float32) }, func(space *[]float32, b ir.Block) error {
		query, err := matrix(n.Queries, b.Query)
		if err != nil {
			return err
		}
		// The product is fastest with the query's vectors laid out as columns.
		across := mat.New(query.Cols, query.Rows)
		for i, x := range query.Data {
			across.Row(i % query.Cols)[i/query.Cols] = x
		}
		cosines := newContest(query.Rows, len(b.Docs))
		for d, id := range b.Docs {
			doc, err := matrix(n.Docs, id)
			if err != nil {
				return err
			}
			*space = slices.Grow((*space)[:0], doc.Rows*query.Rows)
			product := mat.Of(doc.Rows, query.Rows, (*space)[:doc.Rows*query.Rows])
			mat.Mul(product, doc, across)
			best := product.Row(0)
			for i := 1; i < doc.Rows; i++ {
				for p, x := range product.Row(i) {
					raise(&best[p], x)
				}
			}
			for p, x := range best {
				cosines[p][d] = float64(x)
			}
		}
		share, highest, mean, bins := 1/float64(query.Rows), cosines.best(), make([]float64, len(b.Docs)), newContest(n.Bins, len(b.Docs))
		for _, scores := range cosines {
			floats.AddScaled(mean, share, scores)
			for d := 0; d < len(scores) && n.Bins > 0; d++ {
				bins[min(max(int(scores[d]*float64(n.Bins)), 0), n.Bins-1)][d] += share
			}
		}
		cosines.standardise()
		lead, votes := cosines.standing()
		setColumns(b, append([][]float64{highest, mean, cosines.best(), lead, tame(votes)}, bins...)...)
		return nil
	})
}
