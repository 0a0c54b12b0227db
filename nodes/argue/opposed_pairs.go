package argue

import (
	"context"
	"math/rand/v2"

	"colieeflow/nodes/ir"
)

// OpposedPairs draws training pairs for an attack model from decided cases. A
// claim of each party makes a pair, which counts as a conflict when the court
// accepted one and rejected the other.
type OpposedPairs struct {
	Queries ir.Torts    `in:"queries"`
	Labels  ir.Outcomes `in:"labels"`

	// PerCase is the most pairs from one case, so that a few huge cases do not
	// supply most of them.
	PerCase int `param:"per_case" min:"1"`
	// Seed decides which pairs a larger case gives.
	Seed int `param:"seed"`
}

// Run implements engine.Node.
func (n OpposedPairs) Run(context.Context) (ir.Pairs, error) {
	examples, err := examplesOf(n.Queries, n.Labels)
	var pairs ir.Pairs
	rng := rand.New(rand.NewPCG(uint64(n.Seed), 0))
	for _, e := range examples {
		plaintiff, defendant := e.Sides()
		order := rng.Perm(len(plaintiff) * len(defendant))
		for _, i := range order[:min(len(order), n.PerCase)] {
			p, d := i/len(defendant), len(plaintiff)+i%len(defendant)
			pairs.Items = append(pairs.Items, ir.Pair{
				A: e.Claims[p].Text, B: e.Claims[d].Text, Conflict: e.accepted[p] != e.accepted[d], Source: e.ID,
			})
		}
	}
	return pairs, err
}
