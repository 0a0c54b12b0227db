package argue

import (
	"reflect"
	"runtime"
	"slices"
	"testing"

	"colieeflow/examples/pilot/invent"
	"colieeflow/nodes/ir"
)

// values turns invented cases into what the loaders would make of them.
func values(cases []invent.Case) (ir.Torts, ir.Outcomes) {
	torts, outcomes := make([]ir.Tort, len(cases)), make([]ir.Outcome, len(cases))
	for i, c := range cases {
		torts[i], outcomes[i] = ir.Tort{ID: c.ID}, ir.Outcome{ID: c.ID, Tort: *c.Decision}
		for _, fact := range c.Facts {
			torts[i].Facts = append(torts[i].Facts, fact.Text)
		}
		for j, made := range slices.Concat(c.Plaintiff, c.Defendant) {
			claim := ir.Claim{Defendant: j >= len(c.Plaintiff), ID: made.ID, Text: made.Text}
			torts[i].Claims = append(torts[i].Claims, claim)
			outcomes[i].Claims, outcomes[i].Accepted = append(outcomes[i].Claims, claim.Name()), append(outcomes[i].Accepted, *made.Accepted)
		}
	}
	return ir.NewTorts(torts), ir.NewOutcomes(outcomes)
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// A tally counts right answers, and what the commoner answer would score.
type tally struct{ right, positive, total float64 }

func (s *tally) add(predicted, gold bool) {
	s.right, s.positive, s.total = s.right+float64(indicator(predicted == gold)), s.positive+float64(indicator(gold)), s.total+1
}

func (s tally) check(t *testing.T, what string, margin float64) {
	t.Helper()
	accuracy, majority := s.right/s.total, max(s.positive, s.total-s.positive)/s.total
	t.Logf("%s: accuracy %.3f, majority class %.3f", what, accuracy, majority)
	if accuracy < majority+margin {
		t.Errorf("%s were not learned", what)
	}
}

func checkJudgments(t *testing.T, judgments ir.Judgments, gold ir.Outcomes, margin float64) {
	t.Helper()
	var verdicts, claims tally
	for i, o := range gold.Cases {
		verdicts.add(judgments.Cases[i].Tort, o.Tort)
		for j, accepted := range o.Accepted {
			claims.add(judgments.Cases[i].Rulings[j].Accepted, accepted)
		}
	}
	verdicts.check(t, "verdicts", margin)
	claims.check(t, "claims", margin)
}

// checkConflicts wants claims on one issue to conflict, and no others.
func checkConflicts(t *testing.T, conflicts ir.Conflicts, cases []invent.Case, margin float64) {
	t.Helper()
	var pairs tally
	for _, c := range cases {
		table, _ := conflicts.Find(c.ID)
		for i, p := range c.Plaintiff {
			for j, d := range c.Defendant {
				pairs.add(table.Confidence[i*table.Columns+j] > 0.5, p.Issue == d.Issue)
			}
		}
	}
	pairs.check(t, "conflicts", margin)
}

// ordinary returns cases of up to six points, the first with none.
func ordinary(g *invent.Inventor, n int) []invent.Case {
	cases := []invent.Case{g.Case(0)}
	for i := 1; i < n; i++ {
		cases = append(cases, g.Case(1+i%6))
	}
	return cases
}

func TestNgramsLearnThePlantedStructure(t *testing.T) {
	g, ctx := invent.New(1), t.Context()
	train, labels := values(ordinary(g, 600))
	heldOut := ordinary(g, 200)
	test, gold := values(heldOut)

	judge := must(FitNgramJudge{train, labels, ngramDefaults}.Run(ctx))
	checkJudgments(t, must(NgramJudge{judge, test}.Run(ctx)), gold, 0.25)

	opposed := must(OpposedPairs{Queries: train, Labels: labels, PerCase: 4}.Run(ctx))
	pairs := must(AddUnrelated{Pairs: opposed, Ratio: 1}.Run(ctx))
	attacks := must(FitNgramAttacks{pairs, ngramDefaults}.Run(ctx))
	checkConflicts(t, must(NgramAttacks{attacks, test}.Run(ctx)), heldOut, 0.1)
}

func TestNgramJudgeIgnoresTheNumberOfCores(t *testing.T) {
	train, labels := values(ordinary(invent.New(2), 40))
	fit := FitNgramJudge{train, labels, ngramDefaults}
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(1))
	alone := must(fit.Run(t.Context()))
	runtime.GOMAXPROCS(5)
	if !reflect.DeepEqual(alone, must(fit.Run(t.Context()))) {
		t.Error("the models differ")
	}
}

func TestUnrelatedPairsAreNew(t *testing.T) {
	given := ir.Pairs{Items: []ir.Pair{
		{A: "a", B: "b", Conflict: true, Source: "1"}, {A: "c", B: "d", Source: "1"}, {A: "e", B: "a", Conflict: true, Source: "2"},
	}}
	var added []string
	for _, p := range must(AddUnrelated{Pairs: given, Ratio: 20}.Run(t.Context())).Items[3:] {
		if added = append(added, p.A+p.B); p.Conflict {
			t.Errorf("%+v conflicts", p)
		}
	}
	if slices.Sort(added); !slices.Equal(added, []string{"ca", "eb", "ed"}) {
		t.Errorf("added %v", added)
	}
}
