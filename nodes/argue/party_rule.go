package argue

import (
	"context"
	"errors"
	"slices"

	"colieeflow/nodes/ir"
)

// PartyRule makes a party's claims agree where a clear majority of them does:
// all are accepted, or all rejected. It leaves the verdict as it is.
type PartyRule struct {
	Judgments ir.Judgments `in:"judgments"`

	// Ratio is how many times as large, at least, the majority must be: at 1.5,
	// three claims carry two. An even split never changes. 0 turns the rule off.
	Ratio float64 `param:"ratio" min:"0"`
}

// Check implements engine.Checker.
func (n PartyRule) Check() error {
	if n.Ratio > 0 && n.Ratio < 1 {
		return errors.New("ratio must be at least 1, or 0 to turn the rule off")
	}
	return nil
}

// Run implements engine.Node.
func (n PartyRule) Run(context.Context) (ir.Judgments, error) {
	if n.Ratio == 0 {
		return n.Judgments, nil
	}
	cases := slices.Clone(n.Judgments.Cases)
	for i, c := range cases {
		plaintiff, _ := ir.Tort{Claims: c.Claims}.Sides()
		rulings := slices.Clone(c.Rulings)
		n.level(rulings[:len(plaintiff)])
		n.level(rulings[len(plaintiff):])
		cases[i].Rulings = rulings
	}
	return ir.Judgments{Cases: cases}, nil
}

func (n PartyRule) level(party []ir.Ruling) {
	var accepted, rejected float64
	for _, r := range party {
		if r.Accepted {
			accepted++
		} else {
			rejected++
		}
	}
	if accepted != rejected && max(accepted, rejected)/min(accepted, rejected) >= n.Ratio {
		for i := range party {
			overrule(&party[i], accepted > rejected, "the party rule")
		}
	}
}
