package argue

import (
	"context"
	"math"
	"math/rand/v2"
	"slices"

	"colieeflow/nodes/ir"
)

// AddUnrelated adds pairs that do not conflict, each made of arguments from two
// different pairs. Most pairs of claims in a case are about different things,
// and a model that never saw such pairs finds attacks everywhere.
type AddUnrelated struct {
	Pairs ir.Pairs `in:"pairs"`

	// Ratio is how many pairs to add for each given one.
	Ratio float64 `param:"ratio" min:"0" max:"20"`
	// Seed decides which arguments meet.
	Seed int `param:"seed"`
}

// Run implements engine.Node.
func (n AddUnrelated) Run(context.Context) (ir.Pairs, error) {
	given := n.Pairs.Items
	seen := map[[2]string]bool{}
	for _, p := range given {
		seen[[2]string{p.A, p.B}] = true
	}
	pairs, want := slices.Clone(given), len(given)+int(math.Round(n.Ratio*float64(len(given))))
	rng := rand.New(rand.NewPCG(uint64(n.Seed), 1))
	// A small set may not hold enough new pairs, so the draws are bounded.
	for draws := 10 * want; draws > 0 && len(pairs) < want; draws-- {
		a, b := given[rng.IntN(len(given))], given[rng.IntN(len(given))]
		if a.A == b.B || a.Source != "" && a.Source == b.Source || seen[[2]string{a.A, b.B}] || seen[[2]string{b.B, a.A}] {
			continue
		}
		seen[[2]string{a.A, b.B}] = true
		pairs = append(pairs, ir.Pair{A: a.A, B: b.B, Source: a.Source})
	}
	return ir.Pairs{Items: pairs}, nil
}
