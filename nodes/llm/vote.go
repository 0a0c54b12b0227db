package llm

import (
	"context"
	"errors"
	"fmt"

	"colieeflow/nodes/ir"
)

// Voting says how ballots make one answer.
type Voting struct {
	// Rule is how many ballots must say Yes: all, any, a majority, or at least k.
	Rule string `param:"rule" enum:"all,any,majority,at_least"`
	// K is the number for at_least.
	K int `param:"k" min:"0"`
	// Tie settles a majority vote that is even: as the first ballot says, or as Y or N.
	Tie string `param:"tie" enum:"first,Y,N"`
}

var majority = Voting{Rule: "majority", Tie: "first"}

func (r Voting) check() error {
	if (r.Rule == "at_least") != (r.K > 0) {
		return errors.New("rule: at_least and a k above 0 go together")
	}
	return nil
}

// settle sets an answer from its ballots. A lone ballot is not kept.
func (r Voting) settle(a *ir.Answer) error {
	yes, all := 0, len(a.Votes)
	if need := max(r.K, 1); all < need {
		return fmt.Errorf("%s: the vote needs %d ballots, and has %d", ir.ItemName(a.Query, a.Doc), need, all)
	}
	for _, v := range a.Votes {
		if v.Yes {
			yes++
		}
	}
	switch {
	case r.Rule == "all":
		a.Yes = yes == all
	case r.Rule == "any":
		a.Yes = yes > 0
	case r.Rule == "at_least":
		a.Yes = yes >= r.K
	case 2*yes != all:
		a.Yes = 2*yes > all
	case r.Tie == "first":
		a.Yes = a.Votes[0].Yes
	default:
		a.Yes = r.Tie == "Y"
	}
	if all == 1 {
		a.Votes = a.Votes[0].Votes
	}
	return nil
}

// Vote makes one answer of several solvers' answers. A voter may itself be a
// vote. All must have answered the same items.
type Vote struct {
	Answers []ir.Answers `in:"answers"`

	Voting
	// Flat counts every ballot inside the voters, such as each sample, in place
	// of one ballot for each voter.
	Flat bool `param:"flat"`
}

// Check implements engine.Checker.
func (n Vote) Check() error {
	switch {
	case len(n.Answers) == 0:
		return errors.New("answers names no voter")
	case !n.Flat && n.K > len(n.Answers):
		return fmt.Errorf("k is %d, and there are only %d voters", n.K, len(n.Answers))
	}
	return n.check()
}

// Run implements engine.Node.
func (n Vote) Run(context.Context) (ir.Answers, error) {
	for i, voter := range n.Answers {
		for _, a := range voter.Items {
			if _, ok := n.Answers[0].FindPair(a.Query, a.Doc); !ok {
				return ir.Answers{}, fmt.Errorf("voter %d answered %s, and voter 1 did not", i+1, ir.ItemName(a.Query, a.Doc))
			}
		}
	}
	items := make([]ir.Answer, len(n.Answers[0].Items))
	for i, lead := range n.Answers[0].Items {
		items[i] = ir.Answer{Query: lead.Query, Doc: lead.Doc, Route: lead.Route}
		for j, voter := range n.Answers {
			a, ok := voter.FindPair(lead.Query, lead.Doc)
			if !ok {
				return ir.Answers{}, fmt.Errorf("voter 1 answered %s, and voter %d did not", ir.ItemName(lead.Query, lead.Doc), j+1)
			}
			if a.Route != lead.Route {
				items[i].Route = ""
			}
			items[i].Fallbacks += a.Fallbacks
			items[i].Votes = append(items[i].Votes, ir.Vote{Yes: a.Yes, Votes: a.Votes})
		}
		if n.Flat {
			items[i].Votes = leaves(items[i].Votes)
		}
		if err := n.settle(&items[i]); err != nil {
			return ir.Answers{}, err
		}
	}
	return ir.Answers{Items: items}, nil
}

func leaves(votes []ir.Vote) []ir.Vote {
	var all []ir.Vote
	for _, v := range votes {
		if len(v.Votes) == 0 {
			all = append(all, v)
		}
		all = append(all, leaves(v.Votes)...)
	}
	return all
}
