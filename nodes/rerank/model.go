package rerank

import (
	"context"
	"slices"

	"colieeflow/engine"
	"colieeflow/nodes/internal/par"
	"colieeflow/nodes/internal/pieces"
	"colieeflow/nodes/ir"
	"colieeflow/nodes/model"
)

// Model rescores each query's candidates with a model that reads the query and
// the candidate together: a cross-encoder, MonoT5, or a generative reranker
// such as Qwen3's. A local model's score is a probability of relevance.
//
// Whole texts are cut to fit the model, and a note says how much was lost.
// Where queries or docs are in pieces, pairs of pieces are scored, and a
// candidate takes the score of its best pair.
type Model struct {
	Ranking ir.Ranking `in:"ranking"`
	Queries ir.Docs    `in:"queries"`
	Docs    ir.Docs    `in:"docs"`
	// Weights come from learn.fit_lora, trained on the same model.
	Weights *model.Weights `in:"weights,optional"`

	// Model is a role in the models file.
	Model *model.Role `param:"model,required"`
	// Depth rescores only the best candidates and drops the rest; 0 takes all.
	Depth int `param:"depth" min:"0"`
	// Pairs is the most pairs of pieces that are scored for one candidate: those
	// that share the most words. With 0 every pair is scored.
	Pairs int `param:"pairs" min:"0"`
	model.Reading
}

// Run implements engine.Node.
func (n Model) Run(ctx context.Context) (ir.Ranking, error) {
	ranking := n.Ranking.Top(n.Depth)
	if err := ranking.CoveredBy(n.Queries, n.Docs); err != nil {
		return ir.Ranking{}, err
	}
	chosen, err := n.choose(ctx, ranking)
	if err != nil {
		return ir.Ranking{}, err
	}
	scores, err := n.Model.Score(ctx, slices.Concat(slices.Concat(chosen...)...), n.Options(n.Weights))
	if err != nil {
		return ir.Ranking{}, err
	}
	scored, possible := len(scores), 0
	for i, list := range ranking.Lists {
		for j, hit := range list.Hits {
			count := len(chosen[i][j])
			list.Hits[j].Score, scores = slices.Max(scores[:count]), scores[count:]
			possible += len(n.Queries.Pieces(list.Query)) * len(n.Docs.Pieces(hit.ID))
		}
	}
	if scored < possible {
		engine.Notef(ctx, "pairs: %d scores the %d of %d pairs of pieces that share the most words", n.Pairs, scored, possible)
	}
	return ir.NewRanking(ranking.Lists)
}

// choose returns the pairs to score, for each hit of each list.
func (n Model) choose(ctx context.Context, ranking ir.Ranking) ([][][]model.Pair, error) {
	chosen := make([][][]model.Pair, len(ranking.Lists))
	return chosen, par.With(ctx, len(chosen), pieces.NewMatcher, func(m *pieces.Matcher, i int) error {
		list := ranking.Lists[i]
		query := n.Queries.Pieces(list.Query)
		m.SetQuery(query)
		chosen[i] = make([][]model.Pair, len(list.Hits))
		for j, hit := range list.Hits {
			doc := n.Docs.Pieces(hit.ID)
			for _, p := range m.Best(doc, n.Pairs) {
				pair := model.Pair{ID: ir.ItemName(list.Query, hit.ID), Query: query[p.Query].Text, Document: doc[p.Doc].Text}
				chosen[i][j] = append(chosen[i][j], pair)
			}
		}
		return nil
	})
}
