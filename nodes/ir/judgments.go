package ir

import (
	"fmt"
	"io"
)

// Judgments holds predictions for the Pilot's cases, each with its grounds.
type Judgments struct {
	Cases []Judgment
}

// A Judgment is the prediction for one case.
type Judgment struct {
	ID   string `json:"id"`
	Tort bool   `json:"tort"`
	// Probability is the model's probability of a tort. Where the case has a
	// Debate, the verdict comes from there instead.
	Probability float64 `json:"probability"`
	Claims      []Claim `json:"claims"`
	// Rulings holds the decision on each of the Claims.
	Rulings []Ruling `json:"rulings"`
	// Debate is nil unless attacks were found and resolved.
	Debate *Debate `json:"debate,omitempty"`
}

// A Ruling is the prediction for one claim.
type Ruling struct {
	_        struct{} `cbor:",toarray"`
	Accepted bool     `json:"accepted"`
	// Probability is the model's probability that the claim is accepted.
	Probability float64 `json:"probability"`
	// ChangedBy names the step that reversed the model's decision, if one did.
	ChangedBy string `json:"changed_by,omitempty"`
}

// A Debate records how a case's attacks were resolved.
type Debate struct {
	Attacks []Attack `json:"attacks"`
	// Weights holds the normalised probabilities of the graphs that voted.
	Weights []float64 `json:"weights"`
	// Support holds, for each claim, the weight of the graphs that accept it,
	// and Stands whether that is enough.
	Support []float64 `json:"support"`
	Stands  []bool    `json:"stands"`
	// Plaintiff and Defendant count each party's claims that stand.
	Plaintiff int `json:"plaintiff"`
	Defendant int `json:"defendant"`
}

// An Attack is a conflict between two claims, pointing the way that succeeds.
type Attack struct {
	_ struct{} `cbor:",toarray"`
	// From and To are positions among the case's claims.
	From int `json:"from"`
	To   int `json:"to"`
	// Mutual is set when the claims are equally probable and defeat each other.
	Mutual     bool    `json:"mutual,omitempty"`
	Confidence float64 `json:"confidence"`
	// Weight is the total weight of the graphs that hold the attack.
	Weight float64 `json:"weight"`
}

func (j Judgment) id() string { return j.ID }

// Find returns a case's judgment.
func (j Judgments) Find(id string) (Judgment, bool) { return find(j.Cases, id) }

// Keep implements engine.PerQuery.
func (j Judgments) Keep(keep func(string) bool) Judgments {
	return Judgments{Cases: kept(j.Cases, keep)}
}

// Join implements engine.PerQuery.
func (j Judgments) Join(other Judgments) Judgments {
	return Judgments{Cases: joined(j.Cases, other.Cases)}
}

// FileName implements engine.Exporter.
func (Judgments) FileName(node string) string { return node + ".jsonl" }

// Export writes one JSON object for each case.
func (j Judgments) Export(w io.Writer) error { return jsonLines(w, j.Cases) }

// Show prints each verdict with its reason, or the whole explanation when there
// is only one case.
func (j Judgments) Show(w io.Writer) error {
	if len(j.Cases) == 1 {
		j.Cases[0].Explain(w)
		return nil
	}
	fmt.Fprintf(w, "%d cases\n", len(j.Cases))
	for _, c := range j.Cases {
		fmt.Fprintf(w, "%s  %s\n", c.ID, c.Reason())
	}
	return nil
}
