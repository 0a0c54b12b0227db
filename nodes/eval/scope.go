package eval

import (
	"context"
	"slices"
	"strings"

	"colieeflow/engine"
	"colieeflow/nodes/internal/textfile"
	"colieeflow/nodes/ir"
)

// Scope says which queries are scored, against what, and under which names.
type Scope struct {
	// Labels holds the gold. Each of its queries is scored, and one that has no
	// answer counts its gold as misses.
	Labels ir.Labels `in:"labels"`
	// Queries restricts the scoring to these queries. Connect the pipeline's
	// queries node, so that a run with --limit is scored on what it ran.
	Queries engine.QuerySet `in:"queries,optional"`

	// Prefix is put before each metric's name, so that one pipeline can report
	// several stages: with "shortlist_", map becomes shortlist_map.
	Prefix string `param:"prefix"`
}

// gold returns the labels of the queries to score, given those that were answered.
func (s Scope) gold(ctx context.Context, answered []string) ([]ir.Gold, error) {
	labels := s.Labels
	if s.Queries != nil {
		asked := s.Queries.Groups()
		labels = labels.Keep(func(id string) bool { _, ok := asked[id]; return ok })
	}
	if n, all := len(labels.Queries), len(s.Labels.Queries); n < all {
		engine.Notef(ctx, "only %d of the %d labelled queries were asked, and the others are not scored", n, all)
	}
	var unlabelled []string
	for _, query := range answered {
		if _, ok := s.Labels.Find(query); !ok {
			unlabelled = append(unlabelled, query)
		}
	}
	if len(answered) > 0 && len(unlabelled) == len(answered) && len(s.Labels.Queries) > 0 {
		return nil, engine.BadInput("labels", 0, "they have no query in common with the results, which start at %q where the labels start at %q",
			answered[0], s.Labels.Queries[0].Query)
	}
	if len(unlabelled) > 0 {
		engine.Notef(ctx, "queries that have no labels are not scored: %s", textfile.Some(unlabelled))
	}
	present := map[string]bool{}
	for _, query := range answered {
		present[query] = true
	}
	var absent []string
	for _, g := range labels.Queries {
		if !present[g.Query] {
			absent = append(absent, g.Query)
		}
	}
	if len(absent) > 0 {
		engine.Notef(ctx, "queries that have no results count as misses: %s", textfile.Some(absent))
	}
	return labels.Queries, nil
}

// scoreLists tabulates the terms of each scored query's hits.
func (s Scope) scoreLists(ctx context.Context, r ir.Ranking, names []string, terms func(ir.Gold, []ir.Hit) []term) (ir.Metrics, error) {
	answered := make([]string, len(r.Lists))
	for i, l := range r.Lists {
		answered[i] = l.Query
	}
	gold, err := s.gold(ctx, answered)
	if err == nil {
		err = checkZeros(r, gold)
	}
	return tabulate(names, gold, func(g ir.Gold) []term {
		l, _ := r.Find(g.Query)
		return terms(g, l.Hits)
	}), err
}

// checkZeros refuses to score a hit as wrong when only one side pads its ids with
// zeros, and the hit is right but for that. A spreadsheet drops them.
func checkZeros(r ir.Ranking, gold []ir.Gold) error {
	padded := func(id string) bool { return len(id) > 1 && id[0] == '0' }
	inGold := slices.ContainsFunc(gold, func(g ir.Gold) bool { return slices.ContainsFunc(g.Docs, padded) })
	inResults := slices.ContainsFunc(r.Lists, func(l ir.List) bool {
		return slices.ContainsFunc(l.Hits, func(h ir.Hit) bool { return padded(h.ID) })
	})
	for i := 0; inGold != inResults && i < len(gold); i++ {
		bare := map[string]string{}
		for _, id := range gold[i].Docs {
			bare[strings.TrimLeft(id, "0")] = id
		}
		l, _ := r.Find(gold[i].Query)
		for _, h := range l.Hits {
			if id, ok := bare[strings.TrimLeft(h.ID, "0")]; ok && !gold[i].Has(h.ID) {
				return engine.BadInput("labels", 0, "query %s has %q where the results have %q: leading zeros count, and a spreadsheet drops them", l.Query, id, h.ID)
			}
		}
	}
	return nil
}
