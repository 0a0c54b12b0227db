package llm

import (
	"reflect"
	"testing"

	"colieeflow/nodes/ir"
)

// voter answers the queries a, b, c ... with the letters of word.
func voter(word string) ir.Answers {
	var items []ir.Answer
	for i, c := range word {
		items = append(items, ir.Answer{Query: string(rune('a' + i)), Yes: c == 'Y'})
	}
	return ir.Answers{Items: items}
}

func TestVoteRules(t *testing.T) {
	// Query a has no Yes, b has one, and so on.
	voters := []ir.Answers{voter("NNNYY"), voter("NYYYY"), voter("NNYYY"), voter("NNNNY")}
	for rule, want := range map[Voting]string{
		{Rule: "all"}:                    "NNNNY",
		{Rule: "any"}:                    "NYYYY",
		{Rule: "at_least", K: 3}:         "NNNYY",
		{Rule: "majority", Tie: "first"}: "NNNYY",
		{Rule: "majority", Tie: "Y"}:     "NNYYY",
		{Rule: "majority", Tie: "N"}:     "NNNYY",
	} {
		wantAnswers(t, must(Vote{Answers: voters, Voting: rule}.Run(t.Context())), brief(voter(want)))
	}
	wantAnswers(t, must(Vote{Answers: []ir.Answers{voter("YN"), voter("NY")}, Voting: majority}.Run(t.Context())), "a=Y b=N")
}

func TestVotesNest(t *testing.T) {
	vote := func(flat bool, voters ...ir.Answers) ir.Answers {
		return must(Vote{Answers: voters, Voting: majority, Flat: flat}.Run(t.Context()))
	}
	y, n := voter("Y"), voter("N")
	y.Items[0].Fallbacks = 1
	groups := []ir.Answers{vote(false, y, y, n), vote(false, y, n, y), vote(false, n, n, n)}
	nested := vote(false, groups...)
	wantAnswers(t, nested, "a=Y!!!!")
	if got := ir.FormatVotes(nested.Items[0].Votes); got != "Y(Y Y N) Y(Y N Y) N(N N N)" {
		t.Errorf("the ballots are %s", got)
	}
	wantAnswers(t, vote(true, groups...), "a=N!!!!")
}

func TestVoteRefusesMissingBallots(t *testing.T) {
	_, err := Vote{Answers: []ir.Answers{voter("YY"), voter("Y")}, Voting: majority}.Run(t.Context())
	wantError(t, err, "voter 1 answered b, and voter 2 did not")
	_, err = Vote{Answers: []ir.Answers{voter("Y"), voter("YY")}, Voting: majority}.Run(t.Context())
	wantError(t, err, "voter 2 answered b")
	wantError(t, Vote{Answers: make([]ir.Answers, 2), Rule: "at_least", K: 3}.Check(), "only 2 voters")
	wantError(t, Vote{Answers: make([]ir.Answers, 2), Rule: "majority", K: 2}.Check(), "go together")
}

func TestAccepted(t *testing.T) {
	hits := []ir.Hit{{ID: "1", Score: 3}, {ID: "2", Score: 2}}
	n := Accepted{
		Ranking: ir.Ranking{Lists: []ir.List{{Query: "a", Hits: hits}, {Query: "b", Hits: hits}}},
		Answers: ir.Answers{Items: []ir.Answer{{Query: "a", Doc: "1"}, {Query: "a", Doc: "2", Yes: true}, {Query: "b", Doc: "1"}, {Query: "b", Doc: "2"}}},
	}
	for least, forB := range [][]ir.Hit{nil, hits[:1]} {
		n.Least = least
		if got := must(n.Run(t.Context())).Lists; !reflect.DeepEqual(got, []ir.List{{Query: "a", Hits: hits[1:]}, {Query: "b", Hits: forB}}) {
			t.Errorf("least %d gives %v", least, got)
		}
	}
	n.Answers.Items = n.Answers.Items[1:]
	_, err := n.Run(t.Context())
	wantError(t, err, "query a has no answer about 1")
}
