package fuse

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"colieeflow/engine"
	"colieeflow/nodes/internal/par"
	"colieeflow/nodes/ir"
)

// Members holds what every way of fusing needs.
type Members struct {
	// Rankings lists the rankings to fuse. The result has every query and
	// document that is in any of them.
	Rankings []ir.Ranking `in:"rankings"`

	// Weights has one number for each ranking; without it, all are 1. A weight of
	// 0 leaves that ranking out, and its documents with it.
	Weights []float64 `param:"weights"`
	// Depth is how many documents each query keeps. 0 keeps all.
	Depth int `param:"depth" min:"0"`
}

// Check implements engine.Checker.
func (m Members) Check() error {
	switch {
	case len(m.Rankings) == 0:
		return errors.New("rankings is empty")
	case len(m.Weights) == 0:
		return nil
	case len(m.Weights) != len(m.Rankings):
		return fmt.Errorf("there are %d weights for %d rankings", len(m.Weights), len(m.Rankings))
	case slices.Min(m.Weights) < 0:
		return errors.New("a weight is below 0")
	case slices.Max(m.Weights) == 0:
		return errors.New("every weight is 0")
	}
	return nil
}

// A valuer gives a value to each hit of a list that is not empty, and to the
// documents that the list lacks.
type valuer func(hits []ir.Hit) (values []float64, absent float64)

// combine scores each document by the weighted sum of its values.
func (m Members) combine(ctx context.Context, value valuer) (ir.Ranking, error) {
	var (
		rankings []ir.Ranking
		weights  []float64
		queries  []string
	)
	for i, r := range m.Rankings {
		weight := 1.0
		if len(m.Weights) > 0 {
			weight = m.Weights[i]
		}
		if weight > 0 {
			rankings, weights = append(rankings, r), append(weights, weight)
			for _, l := range r.Lists {
				queries = append(queries, l.Query)
			}
		}
	}
	slices.Sort(queries)
	queries = slices.Compact(queries)
	if slices.ContainsFunc(rankings, func(r ir.Ranking) bool { return len(r.Lists) < len(queries) }) {
		engine.Notef(ctx, "not every ranking has all %d queries: each query is fused from those that have it", len(queries))
	}
	lists := make([]ir.List, len(queries))
	err := par.For(ctx, len(queries), func(q int) error {
		members := make([][]ir.Hit, len(rankings))
		for i, r := range rankings {
			l, _ := r.Find(queries[q])
			members[i] = l.Hits
		}
		hits := weightedSum(members, weights, value)
		slices.SortFunc(hits, ir.CompareHits)
		if m.Depth > 0 && len(hits) > m.Depth {
			hits = slices.Clone(hits[:m.Depth])
		}
		lists[q] = ir.List{Query: queries[q], Hits: hits}
		return nil
	})
	if err != nil {
		return ir.Ranking{}, err
	}
	return ir.NewRanking(lists)
}

func weightedSum(members [][]ir.Hit, weights []float64, value valuer) []ir.Hit {
	var fused []ir.Hit
	place := make(map[string]int, len(members[0]))
	for _, hits := range members {
		for _, h := range hits {
			if _, ok := place[h.ID]; !ok {
				place[h.ID], fused = len(fused), append(fused, ir.Hit{ID: h.ID})
			}
		}
	}
	terms := make([]float64, len(fused))
	for m, hits := range members {
		if len(hits) == 0 {
			continue
		}
		values, absent := value(hits)
		for i := range terms {
			terms[i] = absent
		}
		for i, h := range hits {
			terms[place[h.ID]] = values[i]
		}
		for i, term := range terms {
			// The conversion forbids a fused multiply-add, which only some CPUs have.
			fused[i].Score += float64(weights[m] * term)
		}
	}
	return fused
}
