package eval

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"colieeflow/nodes/ir"
)

// Ranking scores the order of each query's documents and averages over the
// queries, as trec_eval -c does.
type Ranking struct {
	Ranking ir.Ranking `in:"ranking"`

	Scope

	// Metrics lists any of map, mrr, rprec, p@K, recall@K and ndcg@K, where K is
	// a depth such as 10.
	Metrics []string `param:"metrics"`
}

// Check implements engine.Checker.
func (n Ranking) Check() error {
	_, err := n.measures()
	return err
}

// MetricNames implements engine.Reporter.
func (n Ranking) MetricNames() []string { return prefixed(n.Prefix, n.Metrics...) }

// Run implements engine.Node.
func (n Ranking) Run(ctx context.Context) (ir.Metrics, error) {
	measures, err := n.measures()
	if err != nil {
		return ir.Metrics{}, err
	}
	return n.scoreLists(ctx, n.Ranking, n.MetricNames(), func(g ir.Gold, hits []ir.Hit) []term {
		j, terms := judge(g, hits), make([]term, len(measures))
		for i, measure := range measures {
			terms[i] = measure(j)
		}
		return terms
	})
}

func (n Ranking) measures() ([]func(judged) term, error) {
	if len(n.Metrics) == 0 {
		return nil, errors.New("metrics is empty")
	}
	measures := make([]func(judged) term, len(n.Metrics))
	for i, name := range n.Metrics {
		if measures[i] = measureNamed(name); measures[i] == nil {
			return nil, fmt.Errorf("unknown metric %q: use map, mrr, rprec, p@K, recall@K or ndcg@K, with K from 1", name)
		}
		if slices.Contains(n.Metrics[:i], name) {
			return nil, fmt.Errorf("the metric %s is listed twice", name)
		}
	}
	return measures, nil
}

func measureNamed(name string) func(judged) term {
	switch name {
	case "map":
		return judged.averagePrecision
	case "mrr":
		return func(j judged) term {
			if len(j.ranks) == 0 {
				return share(0, 1)
			}
			return share(1, j.ranks[0])
		}
	case "rprec":
		return func(j judged) term { return share(j.within(len(j.ideal)), len(j.ideal)) }
	}
	family, depth, _ := strings.Cut(name, "@")
	k, err := strconv.ParseInt(depth, 10, 32)
	if err != nil || k < 1 {
		return nil
	}
	switch k := int(k); family {
	case "p":
		return func(j judged) term { return share(j.within(k), k) }
	case "recall":
		return func(j judged) term { return share(j.within(k), len(j.ideal)) }
	case "ndcg":
		return func(j judged) term { return j.ndcg(k) }
	}
	return nil
}

// judged is one query's list, reduced to its relevant documents.
type judged struct {
	ranks  []int // from 1
	grades []int // of the document at each of ranks
	ideal  []int // of all relevant documents, highest first
}

func judge(g ir.Gold, hits []ir.Hit) judged {
	grades := g.Grades
	if len(grades) == 0 {
		grades = slices.Repeat([]int{1}, len(g.Docs))
	}
	j := judged{ideal: slices.Sorted(slices.Values(grades))}
	slices.Reverse(j.ideal)
	for rank, h := range hits {
		if i, ok := slices.BinarySearch(g.Docs, h.ID); ok {
			j.ranks, j.grades = append(j.ranks, rank+1), append(j.grades, grades[i])
		}
	}
	return j
}

// within counts the relevant documents among the first k.
func (j judged) within(k int) int {
	n, found := slices.BinarySearch(j.ranks, k)
	if found {
		n++
	}
	return n
}

func (j judged) averagePrecision() term {
	var sum float64
	for i, rank := range j.ranks {
		sum += float64(i+1) / float64(rank)
	}
	return share(sum, float64(len(j.ideal)))
}

// ndcg takes the grade itself as the gain, as trec_eval does.
func (j judged) ndcg(k int) term {
	var gain, ideal float64
	for i, rank := range j.ranks[:j.within(k)] {
		gain += float64(j.grades[i]) / math.Log2(float64(rank+1))
	}
	for i, grade := range j.ideal[:min(k, len(j.ideal))] {
		ideal += float64(grade) / math.Log2(float64(i+2))
	}
	return share(gain, ideal)
}
