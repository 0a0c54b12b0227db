package ir

import (
	"fmt"
	"io"
	"slices"
	"strings"
)

// Torts holds the Pilot's cases, without their outcomes.
type Torts struct {
	Cases []Tort
}

// A Tort is one case: the undisputed facts and what each party claims.
type Tort struct {
	_     struct{} `cbor:",toarray"`
	ID    string   `json:"id"`
	Facts []string `json:"facts"`
	// Claims holds the plaintiff's claims and then the defendant's.
	Claims []Claim `json:"claims"`
}

// A Claim is one argument of a party. Ids restart for each party.
type Claim struct {
	_         struct{} `cbor:",toarray"`
	Defendant bool     `json:"defendant"`
	ID        string   `json:"id"`
	Text      string   `json:"text"`
}

// Name is the claim's id behind P for the plaintiff or D for the defendant.
func (c Claim) Name() string {
	if c.Defendant {
		return "D" + c.ID
	}
	return "P" + c.ID
}

func (t Tort) id() string { return t.ID }

// Sides returns each party's claims.
func (t Tort) Sides() (plaintiff, defendant []Claim) {
	if n := slices.IndexFunc(t.Claims, func(c Claim) bool { return c.Defendant }); n >= 0 {
		return t.Claims[:n], t.Claims[n:]
	}
	return t.Claims, nil
}

// NewTorts sorts the cases by id, in place.
func NewTorts(cases []Tort) Torts {
	slices.SortFunc(cases, byID)
	return Torts{Cases: cases}
}

// Find returns a case.
func (t Torts) Find(id string) (Tort, bool) { return find(t.Cases, id) }

// Keep implements engine.PerQuery.
func (t Torts) Keep(keep func(string) bool) Torts { return Torts{Cases: kept(t.Cases, keep)} }

// Join implements engine.PerQuery.
func (t Torts) Join(other Torts) Torts { return Torts{Cases: joined(t.Cases, other.Cases)} }

// Groups implements engine.QuerySet.
func (t Torts) Groups() map[string]string {
	groups := make(map[string]string, len(t.Cases))
	for _, c := range t.Cases {
		texts := slices.Clone(c.Facts)
		for _, claim := range c.Claims {
			texts = append(texts, claim.Text)
		}
		groups[c.ID] = strings.Join(texts, "\n")
	}
	return groups
}

// FileName implements engine.Exporter.
func (Torts) FileName(node string) string { return node + ".jsonl" }

// Export writes one JSON object for each case.
func (t Torts) Export(w io.Writer) error { return jsonLines(w, t.Cases) }

// Show prints each case's size, and its text when there is only one.
func (t Torts) Show(w io.Writer) error {
	fmt.Fprintf(w, "%d cases\n", len(t.Cases))
	for _, c := range t.Cases {
		plaintiff, defendant := c.Sides()
		fmt.Fprintf(w, "%s  %d facts, %d claims against %d\n", c.ID, len(c.Facts), len(plaintiff), len(defendant))
		if len(t.Cases) > 1 {
			continue
		}
		for _, fact := range c.Facts {
			fmt.Fprintf(w, "  fact  %s\n", fact)
		}
		for _, claim := range c.Claims {
			fmt.Fprintf(w, "  %-4s  %s\n", claim.Name(), claim.Text)
		}
	}
	return nil
}
