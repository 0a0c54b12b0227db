package learn

import (
	"cmp"
	"context"
	"errors"
	"math"
	"math/rand/v2"
	"slices"

	"colieeflow/engine"
	"colieeflow/nodes/internal/qrhead"
	"colieeflow/nodes/ir"
)

// FitHeads finds the attention heads for rerank.qrhead in any causal model. It
// lets each head rank the candidates of some training queries alone, and keeps
// the best. The candidates are shuffled, so that a head that only prefers one
// end of the prompt gains nothing.
type FitHeads struct {
	Ranking ir.Ranking `in:"ranking"`
	Queries ir.Docs    `in:"queries"`
	Docs    ir.Docs    `in:"docs"`
	Labels  ir.Labels  `in:"labels"`

	qrhead.Settings
	// Count is the number of heads to keep.
	Count int `param:"count" min:"1"`
	// Examples is the most queries to use. Each costs one pass over its list.
	Examples int `param:"examples" min:"1"`
	// By is a head's merit: the nDCG@10 of its ranking, or the attention that it
	// pays the relevant candidates.
	By string `param:"by" enum:"ndcg,attention"`
	// Seed fixes the choice of queries and the shuffling.
	Seed int `param:"seed"`
	// PreferPublished returns the published heads of a model that has them, and calls nothing.
	PreferPublished bool `param:"prefer_published"`
}

// Run implements engine.Node.
func (n FitHeads) Run(ctx context.Context) (ir.Heads, error) {
	owner, err := n.Owner(ctx)
	if err != nil {
		return ir.Heads{}, err
	}
	if heads := n.Published(); n.PreferPublished && heads != nil {
		engine.Notef(ctx, "these are the model's published heads")
		return ir.Heads{Model: owner, Items: heads}, nil
	}
	lists := n.examples()
	if len(lists) == 0 {
		return ir.Heads{}, errors.New("no labelled query has both a relevant and an irrelevant candidate")
	}
	if err := (ir.Ranking{Lists: lists}).CoveredBy(n.Queries, n.Docs); err != nil {
		return ir.Heads{}, err
	}
	readings, err := n.Read(ctx, lists, n.Queries, n.Docs, nil)
	if err != nil {
		return ir.Heads{}, err
	}
	heads := readings[0].Heads
	for i, list := range lists {
		gold, _ := n.Labels.Find(list.Query)
		for h := range heads {
			heads[h].Merit += n.merit(list.Hits, readings[i].Scores[h], gold) / float64(len(lists))
		}
	}
	slices.SortStableFunc(heads, func(a, b ir.Head) int { return cmp.Compare(b.Merit, a.Merit) })
	kept := heads[:min(n.Count, len(heads))]
	engine.Notef(ctx, "kept %d of %d heads, judged on %d queries", len(kept), len(heads), len(lists))
	return ir.Heads{Model: owner, Items: kept}, nil
}

// examples returns shuffled lists that can tell a good head from a bad one. Each
// query's draw depends on its id alone, so that folds share their model calls.
func (n FitHeads) examples() []ir.List {
	var lists []ir.List
	for _, list := range n.Ranking.Top(n.Depth).Lists {
		gold, _ := n.Labels.Find(list.Query)
		relevant := func(h ir.Hit) bool { return gold.Has(h.ID) }
		if slices.ContainsFunc(list.Hits, relevant) && slices.ContainsFunc(list.Hits, func(h ir.Hit) bool { return !relevant(h) }) {
			random := rand.New(rand.NewPCG(draw(list.Query, n.Seed), 0))
			random.Shuffle(len(list.Hits), func(i, j int) { list.Hits[i], list.Hits[j] = list.Hits[j], list.Hits[i] })
			lists = append(lists, list)
		}
	}
	slices.SortStableFunc(lists, func(a, b ir.List) int { return cmp.Compare(draw(a.Query, n.Seed), draw(b.Query, n.Seed)) })
	return lists[:min(n.Examples, len(lists))]
}

func (n FitHeads) merit(hits []ir.Hit, scores []float64, gold ir.Gold) float64 {
	ranked := make([]ir.Hit, len(hits))
	for i, hit := range hits {
		ranked[i] = ir.Hit{ID: hit.ID, Score: scores[i]}
	}
	slices.SortFunc(ranked, ir.CompareHits)
	var attention, gain, ideal float64
	discount := func(rank int) float64 {
		if rank >= 10 {
			return 0
		}
		return 1 / math.Log2(float64(rank+2))
	}
	found := 0
	for rank, hit := range ranked {
		if gold.Has(hit.ID) {
			attention, gain, ideal = attention+hit.Score, gain+discount(rank), ideal+discount(found)
			found++
		}
	}
	if n.By == "attention" {
		return attention
	}
	return gain / ideal
}

var fitHeadsDefaults = FitHeads{Settings: qrhead.Defaults(), Count: 16, Examples: 128, By: "ndcg"}
