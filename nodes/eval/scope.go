package eval

import (
	"context"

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

func (s Scope) names(metrics ...string) []string {
	names := make([]string, len(metrics))
	for i, name := range metrics {
		names[i] = s.Prefix + name
	}
	return names
}

// gold returns the labels of the queries to score, given those that were answered.
func (s Scope) gold(ctx context.Context, answered []string) ([]ir.Gold, error) {
	labels := s.Labels
	if s.Queries != nil {
		asked := s.Queries.Groups()
		labels = labels.Keep(func(id string) bool { _, ok := asked[id]; return ok })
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

// A term is one query's share in a metric.
type term struct{ num, den float64 }

// share returns a term of a mean, which is 0 where whole is.
func share[N int | float64](part, whole N) term {
	if whole == 0 {
		return term{0, 1}
	}
	return term{float64(part) / float64(whole), 1}
}

// tabulate gathers each query's terms, which come in the order of names.
func tabulate(names []string, gold []ir.Gold, terms func(ir.Gold) []term) ir.Metrics {
	m := ir.Metrics{Items: make([]ir.Metric, len(names))}
	for i, name := range names {
		m.Items[i].Name = name
	}
	for _, g := range gold {
		m.Queries = append(m.Queries, g.Query)
		for i, t := range terms(g) {
			m.Items[i].Num, m.Items[i].Den = append(m.Items[i].Num, t.num), append(m.Items[i].Den, t.den)
		}
	}
	return m
}

// scoreLists tabulates the terms of each scored query's hits.
func (s Scope) scoreLists(ctx context.Context, r ir.Ranking, names []string, terms func(ir.Gold, []ir.Hit) []term) (ir.Metrics, error) {
	answered := make([]string, len(r.Lists))
	for i, l := range r.Lists {
		answered[i] = l.Query
	}
	gold, err := s.gold(ctx, answered)
	return tabulate(names, gold, func(g ir.Gold) []term {
		l, _ := r.Find(g.Query)
		return terms(g, l.Hits)
	}), err
}
