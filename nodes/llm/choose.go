package llm

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"colieeflow/nodes/ir"
)

// Choose gives each item the answer of one of two solvers, as a third answer
// says, and records the route.
type Choose struct {
	// If holds a Yes or a No for each item.
	If ir.Answers `in:"if"`
	// Then answers where that is Yes. Without it, the Yes stands.
	Then *ir.Answers `in:"then,optional"`
	// Else answers where that is No. Without it, the No stands.
	Else *ir.Answers `in:"else,optional"`

	// Routes names the two routes, that of then first.
	Routes []string `param:"routes"`
}

// Check implements engine.Checker.
func (n Choose) Check() error {
	if len(n.Routes) != 0 && len(n.Routes) != 2 {
		return errors.New("routes takes two names: that of then, and that of else")
	}
	return nil
}

// Run implements engine.Node.
func (n Choose) Run(context.Context) (ir.Answers, error) {
	items := make([]ir.Answer, len(n.If.Items))
	for i, by := range n.If.Items {
		solver, side := n.Then, 0
		if !by.Yes {
			solver, side = n.Else, 1
		}
		a := by
		if solver != nil {
			var ok bool
			if a, ok = solver.FindPair(by.Query, by.Doc); !ok {
				return ir.Answers{}, fmt.Errorf("%s has no answer for %s", []string{"then", "else"}[side], ir.ItemName(by.Query, by.Doc))
			}
			a.Fallbacks += by.Fallbacks
			a.Why = cmp.Or(a.Why, by.Why)
		}
		if len(n.Routes) > 0 {
			a.Route = n.Routes[side]
		}
		items[i] = a
	}
	return ir.Answers{Items: items}, nil
}
