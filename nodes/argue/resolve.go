package argue

import (
	"context"
	"fmt"
	"slices"

	"colieeflow/engine"
	"colieeflow/nodes/internal/par"
	"colieeflow/nodes/ir"
)

// Resolve decides each case that has attacks by argument. It builds the most
// probable attack graphs; in each, a claim falls if it conflicts with one that
// is at least as probable, and otherwise keeps the model's decision. The graphs
// vote by probability, and the party with more claims left standing wins. A
// case without attacks keeps the model's verdict.
type Resolve struct {
	Judgments ir.Judgments `in:"judgments"`
	Conflicts ir.Conflicts `in:"conflicts"`

	// Threshold is the confidence above which a conflict is an attack, both ways.
	Threshold float64 `param:"threshold" min:"0" max:"1"`
	// K is the number of graphs that vote.
	K int `param:"k" min:"1" max:"100000"`
	// Vote is the weight of graphs that a claim needs, at least, to stand.
	Vote float64 `param:"vote" min:"0" max:"1"`
	// Tie says who decides when both parties have as many claims standing:
	// the defendant wins, or the model's verdict is kept.
	Tie string `param:"tie" enum:"defendant,model"`
	// Rationales makes the claims that stand the accepted ones. The paper's runs
	// take only the verdict from the graph.
	Rationales bool `param:"rationales"`
}

// Run implements engine.Node.
func (n Resolve) Run(ctx context.Context) (ir.Judgments, error) {
	cases := slices.Clone(n.Judgments.Cases)
	err := par.For(ctx, len(cases), func(i int) error {
		attacks, err := n.attacks(cases[i])
		if len(attacks) > 0 {
			cases[i] = n.decide(cases[i], attacks)
		}
		return err
	})
	if err != nil {
		return ir.Judgments{}, err
	}
	var debated, changed int
	for i, c := range cases {
		if c.Debate != nil {
			debated++
		}
		if c.Tort != n.Judgments.Cases[i].Tort {
			changed++
		}
	}
	engine.Notef(ctx, "%d of %d cases have attacks; the graph reverses %d verdicts", debated, len(cases), changed)
	return ir.Judgments{Cases: cases}, nil
}

// attacks returns the case's conflicts above the threshold.
func (n Resolve) attacks(j ir.Judgment) ([]ir.Attack, error) {
	plaintiff, defendant := ir.Tort{Claims: j.Claims}.Sides()
	table, ok := n.Conflicts.Find(j.ID)
	if !ok || table.Columns != len(defendant) || len(table.Confidence) != len(plaintiff)*len(defendant) {
		return nil, fmt.Errorf("case %s: the conflicts and the judgments were not made from the same cases", j.ID)
	}
	var attacks []ir.Attack
	for i, confidence := range table.Confidence {
		if confidence <= float32(n.Threshold) {
			continue
		}
		from, to := i/len(defendant), len(plaintiff)+i%len(defendant)
		p, d := j.Rulings[from].Probability, j.Rulings[to].Probability
		if p < d {
			from, to = to, from
		}
		attacks = append(attacks, ir.Attack{From: from, To: to, Mutual: p == d, Confidence: float64(confidence)})
	}
	return attacks, nil
}

func (n Resolve) decide(j ir.Judgment, attacks []ir.Attack) ir.Judgment {
	d := debate(j.Rulings, attacks, n.K)
	j.Debate, j.Rulings = d, slices.Clone(j.Rulings)
	for i, support := range d.Support {
		// Rounding must not sink a claim that has exactly the weight it needs.
		stands := support >= n.Vote-1e-12
		d.Stands = append(d.Stands, stands)
		switch {
		case stands && j.Claims[i].Defendant:
			d.Defendant++
		case stands:
			d.Plaintiff++
		}
		if n.Rationales {
			overrule(&j.Rulings[i], stands, "the graph")
		}
	}
	if d.Plaintiff != d.Defendant || n.Tie == "defendant" {
		j.Tort = d.Plaintiff > d.Defendant
	}
	return j
}

// debate lets the k most probable graphs vote, and fills in the attacks' weights.
func debate(rulings []ir.Ruling, attacks []ir.Attack, k int) *ir.Debate {
	// defeats counts the successful attacks on each claim in the graph at hand.
	defeats := make([]int, len(rulings))
	add := func(a ir.Attack, n int) {
		defeats[a.To] += n
		if a.Mutual {
			defeats[a.From] += n
		}
	}
	confidence, flip := make([]float64, len(attacks)), make([]int, len(attacks))
	for i, a := range attacks {
		confidence[i], flip[i] = a.Confidence, 1
		if likely(a.Confidence) {
			add(a, 1)
			attacks[i].Weight, flip[i] = 1, -1
		}
	}
	graphs := topGraphs(confidence, k)
	d := &ir.Debate{Attacks: attacks, Weights: weights(graphs), Support: make([]float64, len(rulings))}
	for l, g := range graphs {
		for _, i := range g.flips {
			add(attacks[i], flip[i])
			attacks[i].Weight += float64(flip[i]) * d.Weights[l]
		}
		for c, r := range rulings {
			if r.Accepted && defeats[c] == 0 {
				d.Support[c] += d.Weights[l]
			}
		}
		for _, i := range g.flips {
			add(attacks[i], -flip[i])
		}
	}
	return d
}

// overrule sets the decision on a claim, and records the step if it differs.
func overrule(r *ir.Ruling, accepted bool, step string) {
	if r.Accepted != accepted {
		r.Accepted, r.ChangedBy = accepted, step
	}
}
