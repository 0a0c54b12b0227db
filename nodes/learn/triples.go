package learn

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"math"
	"slices"

	"colieeflow/engine"
	"colieeflow/nodes/internal/par"
	"colieeflow/nodes/internal/pieces"
	"colieeflow/nodes/ir"
)

// Triples makes the examples on which a reranker is fine-tuned: each relevant
// document of each query, with hard negatives from the top of the ranking.
// Where texts are in pieces, an example holds those that share the most words.
type Triples struct {
	Ranking ir.Ranking `in:"ranking"`
	Queries ir.Docs    `in:"queries"`
	Docs    ir.Docs    `in:"docs"`
	Labels  ir.Labels  `in:"labels"`

	// Negatives is the number of negatives for each relevant document.
	Negatives int `param:"negatives" min:"1"`
	// Margin denoises the negatives. A candidate is passed over when its score
	// is closer than this to a relevant document's, as a share of the range of
	// the query's scores.
	Margin float64 `param:"margin" min:"0" max:"1"`
}

// Run implements engine.Node.
func (n Triples) Run(ctx context.Context) (ir.Triples, error) {
	if err := n.Ranking.CoveredBy(n.Queries, n.Docs); err != nil {
		return ir.Triples{}, err
	}
	lists := n.Ranking.Lists
	triples, passed := make([][]ir.Triple, len(lists)), make([]int, len(lists))
	groups := n.Queries.Groups()
	err := par.With(ctx, len(lists), pieces.NewMatcher, func(m *pieces.Matcher, i int) error {
		gold, _ := n.Labels.Find(lists[i].Query)
		positives := slices.DeleteFunc(slices.Clone(gold.Docs), func(id string) bool { return n.Docs.Pieces(id) == nil })
		var negatives []string
		negatives, passed[i] = n.negatives(lists[i].Hits, gold, n.Negatives*len(positives))
		group := fmt.Sprintf("%x", sha256.Sum256([]byte(groups[gold.Query])))
		for p, positive := range positives {
			triple := n.closest(m, n.Queries.Pieces(gold.Query), positive)
			triple.Query.Group = group
			// Dealt in turn, so that every positive meets some of the hardest.
			for j := p; j < len(negatives); j += len(positives) {
				triple.Negatives = append(triple.Negatives, n.closest(m, []ir.Doc{triple.Query}, negatives[j]).Positive)
			}
			triples[i] = append(triples[i], triple)
		}
		return nil
	})
	if err != nil {
		return ir.Triples{}, err
	}
	items, negatives, denoised := slices.Concat(triples...), 0, 0
	for _, item := range items {
		negatives += len(item.Negatives)
	}
	for _, count := range passed {
		denoised += count
	}
	if negatives == 0 {
		return ir.Triples{}, errors.New("no labelled query has both a relevant document and a negative outside the margin")
	}
	engine.Notef(ctx, "%d positives and %d negatives; the margin passed over %d candidates", len(items), negatives, denoised)
	return ir.Triples{Items: items}, nil
}

// negatives returns the best hits that are neither relevant nor within the
// margin of one that is, and how many the margin passed over.
func (n Triples) negatives(hits []ir.Hit, gold ir.Gold, want int) (ids []string, passed int) {
	relevant := slices.DeleteFunc(slices.Clone(hits), func(h ir.Hit) bool { return !gold.Has(h.ID) })
	for _, hit := range hits {
		near := func(r ir.Hit) bool {
			return math.Abs(r.Score-hit.Score) < n.Margin*(hits[0].Score-hits[len(hits)-1].Score)
		}
		switch {
		case len(ids) == want:
			return ids, passed
		case gold.Has(hit.ID):
		case slices.ContainsFunc(relevant, near):
			passed++
		default:
			ids = append(ids, hit.ID)
		}
	}
	return ids, passed
}

// closest returns the piece of the query and the piece of a document that share the most words.
func (n Triples) closest(m *pieces.Matcher, query []ir.Doc, id string) ir.Triple {
	m.SetQuery(query)
	doc := n.Docs.Pieces(id)
	best := m.Best(doc, 1)[0]
	return ir.Triple{
		Query:    ir.Doc{ID: query[0].ID, Text: query[best.Query].Text},
		Positive: ir.Doc{ID: id, Text: doc[best.Doc].Text},
	}
}
