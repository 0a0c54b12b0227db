package cutoff

import (
	"fmt"
	"math"

	"colieeflow/nodes/ir"
)

// Bounds limits the number of documents that a rule gives to a query.
type Bounds struct {
	// Least is how many documents a query keeps whatever the rule says.
	Least int `param:"least" min:"0"`
	// Most is the most that a query keeps. 0 sets no limit.
	Most int `param:"most" min:"0"`
}

// Check implements engine.Checker.
func (b Bounds) Check() error {
	if b.Most > 0 && b.Least > b.Most {
		return fmt.Errorf("least (%d) is above most (%d)", b.Least, b.Most)
	}
	return nil
}

func (b Bounds) clamp(k int) int {
	if b.Most > 0 {
		k = min(k, b.Most)
	}
	return max(k, b.Least)
}

// cut keeps the start of each list. A query that keeps nothing stays, empty.
func cut(r ir.Ranking, count func(ir.List) (int, error)) (ir.Ranking, error) {
	lists := make([]ir.List, len(r.Lists))
	for i, l := range r.Lists {
		k, err := count(l)
		if err != nil {
			return ir.Ranking{}, err
		}
		k = min(k, len(l.Hits))
		lists[i] = ir.List{Query: l.Query, Hits: l.Hits[:k:k]}
	}
	return ir.Ranking{Lists: lists}, nil
}

// predicted returns the count that was predicted for a query.
func predicted(counts ir.Counts, query string) (float64, error) {
	c, ok := counts.Find(query)
	if !ok || math.IsNaN(c.N) {
		return 0, fmt.Errorf("counts has no prediction for query %s", query)
	}
	return c.N, nil
}
