package eval

import "colieeflow/nodes/ir"

// A term is one query's share in a metric.
type term struct{ num, den float64 }

// share returns a term of a mean, which is 0 where whole is.
func share[N int | float64](part, whole N) term {
	if whole == 0 {
		return term{0, 1}
	}
	return term{float64(part) / float64(whole), 1}
}

// oneIf returns a term of the share of queries for which something holds.
func oneIf(holds bool) term {
	if holds {
		return term{1, 1}
	}
	return term{0, 1}
}

// A classCount tallies one class of a two-way decision.
type classCount struct{ hits, predicted, gold float64 }

func (c *classCount) add(predicted, gold bool) {
	if predicted {
		c.predicted++
	}
	if gold {
		c.gold++
	}
	if predicted && gold {
		c.hits++
	}
}

func (c classCount) f1() term { return term{2 * c.hits, c.predicted + c.gold} }

func prefixed(prefix string, metrics ...string) []string {
	names := make([]string, len(metrics))
	for i, name := range metrics {
		names[i] = prefix + name
	}
	return names
}

// A table gathers the terms of some metrics, query by query.
type table struct{ ir.Metrics }

func newTable(names []string) *table {
	t := &table{ir.Metrics{Items: make([]ir.Metric, len(names))}}
	for i, name := range names {
		t.Items[i].Name = name
	}
	return t
}

// add takes a query's terms in the order of the names.
func (t *table) add(query string, terms ...term) {
	t.Queries = append(t.Queries, query)
	for i, term := range terms {
		m := &t.Items[i]
		m.Num, m.Den = append(m.Num, term.num), append(m.Den, term.den)
	}
}

// tabulate makes the table of the labelled queries.
func tabulate(names []string, gold []ir.Gold, terms func(ir.Gold) []term) ir.Metrics {
	t := newTable(names)
	for _, g := range gold {
		t.add(g.Query, terms(g)...)
	}
	return t.Metrics
}
