package ir

import (
	"cmp"
	"fmt"
	"io"
	"slices"
	"strings"
	"unicode/utf8"
)

// drawnAttacks limits the attacks drawn for one claim: a large case has over
// ten thousand in all.
const drawnAttacks = 6

func verdictWord(tort bool) string {
	if tort {
		return "tort"
	}
	return "no tort"
}

// Reason gives the verdict and its ground in one sentence.
func (j Judgment) Reason() string {
	d := j.Debate
	if d == nil {
		return fmt.Sprintf("%s: no attack was weighed, and the model gives a tort probability %.2f", verdictWord(j.Tort), j.Probability)
	}
	outcome := "the attacks leave"
	if d.Plaintiff == d.Defendant {
		outcome = "a tie, as the attacks leave"
	}
	return fmt.Sprintf("%s: %s %d of the plaintiff's claims standing and %d of the defendant's (the model alone gives a tort probability %.2f)",
		verdictWord(j.Tort), outcome, d.Plaintiff, d.Defendant, j.Probability)
}

// status says what became of the i-th claim.
func (j Judgment) status(i int) string {
	r := j.Rulings[i]
	text := "rejected"
	if r.Accepted {
		text = "accepted"
	}
	if r.ChangedBy != "" {
		text += " by " + r.ChangedBy
	}
	text += fmt.Sprintf(", probability %.2f", r.Probability)
	switch d := j.Debate; {
	case d == nil:
	case d.Stands[i]:
		text += fmt.Sprintf("; stands in the graph, support %.2f", d.Support[i])
	default:
		text += fmt.Sprintf("; falls in the graph, support %.2f", d.Support[i])
	}
	return text
}

// defeats returns, for each claim, the attacks on it, heaviest first. A mutual
// attack is listed for both its claims.
func (j Judgment) defeats() [][]Attack {
	on := make([][]Attack, len(j.Claims))
	if j.Debate == nil {
		return on
	}
	for _, a := range j.Debate.Attacks {
		on[a.To] = append(on[a.To], a)
		if a.Mutual {
			a.From, a.To = a.To, a.From
			on[a.To] = append(on[a.To], a)
		}
	}
	for _, attacks := range on {
		slices.SortStableFunc(attacks, func(a, b Attack) int {
			return cmp.Or(cmp.Compare(b.Weight, a.Weight), cmp.Compare(b.Confidence, a.Confidence))
		})
	}
	return on
}

// Explain prints the verdict, the fate of each claim and the attack graph.
func (j Judgment) Explain(w io.Writer) {
	fmt.Fprintf(w, "Case %s, %s\n\n", j.ID, j.Reason())
	width := 0
	for _, c := range j.Claims {
		width = max(width, utf8.RuneCountInString(c.Name()))
	}
	for i, c := range j.Claims {
		fmt.Fprintf(w, "%-*s  %s\n%*s  %s\n", width, c.Name(), excerpt(c.Text, 120), width, "", j.status(i))
	}
	if j.Debate == nil {
		return
	}
	fmt.Fprintf(w, "\nAttacks: %d. Weights of the most probable graphs: %s\n\n",
		len(j.Debate.Attacks), strings.Trim(fmt.Sprintf("%.2f", j.Debate.Weights), "[]"))
	for to, attacks := range j.defeats() {
		for i, a := range attacks[:min(len(attacks), drawnAttacks)] {
			target, joint := strings.Repeat(" ", width+3), "├"
			switch {
			case len(attacks) == 1:
				joint = "─"
			case i == 0:
				joint = "┬"
			case i == len(attacks)-1:
				joint = "└"
			}
			if i == 0 {
				target = fmt.Sprintf("%-*s ◀─", width, j.Claims[to].Name())
			}
			from := j.Claims[a.From].Name()
			fmt.Fprintf(w, "%s%s─ %-*s  %s defeats %s with weight %.2f (confidence %.2f)\n",
				target, joint, width, from, from, j.Claims[to].Name(), a.Weight, a.Confidence)
		}
		if more := len(attacks) - drawnAttacks; more > 0 {
			fmt.Fprintf(w, "%*s   └─ and %d more\n", width, "", more)
		}
	}
}
