package learn

import (
	"context"
	"math"

	"colieeflow/nodes/internal/lex"
	"colieeflow/nodes/internal/par"
	"colieeflow/nodes/ir"
)

// Precedents scores each candidate by how much it reads like the gold documents
// of similar training queries: its cosine with their weighted sum, times the
// similarity of the nearest query. A query never draws on its own group, so a
// training query's scores are out of fold, and can be a learner's features.
type Precedents struct {
	// Model comes from learn.fit_precedents.
	Model   Casebook   `in:"model"`
	Ranking ir.Ranking `in:"ranking"`
	Queries ir.Docs    `in:"queries"`
	Docs    ir.Docs    `in:"docs"`

	// Power weights a training query by its cosine to this power. The higher it
	// is, the more the nearest ones decide.
	Power float64 `param:"power" min:"1" max:"32"`
}

// Run implements engine.Node.
func (n Precedents) Run(ctx context.Context) (ir.Ranking, error) {
	if err := n.Ranking.CoveredBy(n.Queries, n.Docs); err != nil {
		return ir.Ranking{}, err
	}
	vocab := lex.NewVocab(n.Model.Terms)
	type scratch struct {
		*vectoriser
		query, profile []float64
	}
	groups, lists := n.Queries.Groups(), make([]ir.List, len(n.Ranking.Lists))
	err := par.With(ctx, len(lists), func() scratch {
		return scratch{n.Model.vectoriser(vocab), make([]float64, vocab.Len()), make([]float64, vocab.Len())}
	}, func(s scratch, q int) error {
		list := n.Ranking.Lists[q]
		clear(s.query)
		clear(s.profile)
		addSparse(s.query, 1, s.vector(n.Queries.Pieces(list.Query)))
		nearest, square := 0.0, 0.0
		for _, p := range n.Model.Cases {
			if cos := dotSparse(s.query, p.Query); cos > 0 && p.Group != groups[list.Query] {
				nearest = max(nearest, cos)
				addSparse(s.profile, math.Pow(cos, n.Power), p.Gold)
			}
		}
		for _, x := range s.profile {
			square += float64(x * x)
		}
		lists[q] = ir.List{Query: list.Query, Hits: make([]ir.Hit, len(list.Hits))}
		for i, hit := range list.Hits {
			if lists[q].Hits[i].ID = hit.ID; square > 0 {
				lists[q].Hits[i].Score = nearest * dotSparse(s.profile, s.vector(n.Docs.Pieces(hit.ID))) / math.Sqrt(square)
			}
		}
		return nil
	})
	if err != nil {
		return ir.Ranking{}, err
	}
	return ir.NewRanking(lists)
}

// The conversions around products keep them from being fused on some CPUs.
func addSparse(dense []float64, scale float64, sparse []lex.Count) {
	for _, c := range sparse {
		dense[c.ID] += float64(scale * float64(c.N))
	}
}

func dotSparse(dense []float64, sparse []lex.Count) (sum float64) {
	for _, c := range sparse {
		sum += float64(dense[c.ID] * float64(c.N))
	}
	return sum
}
