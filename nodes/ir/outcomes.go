package ir

import (
	"fmt"
	"io"
	"slices"
	"strings"

	"colieeflow/engine"
)

// Outcomes holds the Pilot's gold labels: what the court decided in each case.
type Outcomes struct {
	Cases []Outcome
}

// An Outcome is the court's decision on one case and on each of its claims.
type Outcome struct {
	_    struct{} `cbor:",toarray"`
	ID   string   `json:"id"`
	Tort bool     `json:"tort"`
	// Claims holds the claims' names, and Accepted the decision on each.
	Claims   []string `json:"claims"`
	Accepted []bool   `json:"accepted"`
}

func (o Outcome) id() string { return o.ID }

// For returns the decision on each of the claims, which the labels may list in
// another order. It is an error if the two hold different claims.
func (o Outcome) For(claims []Claim) ([]bool, error) {
	if len(claims) != len(o.Claims) {
		return nil, engine.BadInput("labels", 0, "case %s has %d claims, but its labels have %d", o.ID, len(claims), len(o.Claims))
	}
	if slices.EqualFunc(claims, o.Claims, func(c Claim, name string) bool { return c.Name() == name }) {
		return o.Accepted, nil
	}
	waiting := map[string][]bool{}
	for i, name := range o.Claims {
		waiting[name] = append(waiting[name], o.Accepted[i])
	}
	accepted := make([]bool, len(claims))
	for i, c := range claims {
		labels := waiting[c.Name()]
		if len(labels) == 0 {
			return nil, engine.BadInput("labels", 0, "case %s: the labels have no claim %s", o.ID, c.Name())
		}
		accepted[i], waiting[c.Name()] = labels[0], labels[1:]
	}
	return accepted, nil
}

// NewOutcomes sorts the cases by id, in place.
func NewOutcomes(cases []Outcome) Outcomes {
	slices.SortFunc(cases, byID)
	return Outcomes{Cases: cases}
}

// Find returns a case's outcome.
func (o Outcomes) Find(id string) (Outcome, bool) { return find(o.Cases, id) }

// Keep implements engine.PerQuery.
func (o Outcomes) Keep(keep func(string) bool) Outcomes { return Outcomes{Cases: kept(o.Cases, keep)} }

// Join implements engine.PerQuery.
func (o Outcomes) Join(other Outcomes) Outcomes { return Outcomes{Cases: joined(o.Cases, other.Cases)} }

// FileName implements engine.Exporter.
func (Outcomes) FileName(node string) string { return node + ".jsonl" }

// Export writes one JSON object for each case.
func (o Outcomes) Export(w io.Writer) error { return jsonLines(w, o.Cases) }

// Show prints each case's verdict and accepted claims.
func (o Outcomes) Show(w io.Writer) error {
	fmt.Fprintf(w, "%d cases\n", len(o.Cases))
	for _, c := range o.Cases {
		var accepted []string
		for i, name := range c.Claims {
			if c.Accepted[i] {
				accepted = append(accepted, name)
			}
		}
		fmt.Fprintf(w, "%s  %s; accepted: %s\n", c.ID, verdictWord(c.Tort), strings.Join(accepted, " "))
	}
	return nil
}
