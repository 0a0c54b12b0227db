// Package tortfile reads and fills in the Pilot's JSON Lines files.
package tortfile

import (
	"context"
	"encoding/json"
	"fmt"
	"strings"

	"colieeflow/engine"
	"colieeflow/nodes/internal/par"
	"colieeflow/nodes/internal/textfile"
	"colieeflow/nodes/ir"
)

// A Record is one line of a file.
type Record struct {
	ID   string
	Line int

	path, text string
	fields     fields
}

// Pointers tell a field that is missing or null from one that is empty or false.
type fields struct {
	ID        json.RawMessage `json:"tort_id"`
	Facts     *[]entry        `json:"undisputed_facts"`
	Plaintiff *[]entry        `json:"plaintiff_claims"`
	Defendant *[]entry        `json:"defendant_claims"`
	Decision  *bool           `json:"court_decision"`
}

type entry struct {
	ID       json.RawMessage `json:"id"`
	Text     *string         `json:"description"`
	Accepted *bool           `json:"is_accepted"`
}

// maxClaims limits a party, since every pair of opposing claims is scored. The
// official data has at most 130.
const maxClaims = 1000

var parties = [2]string{"plaintiff_claims", "defendant_claims"}

// readRecords returns a file's records in their order. Of several faults it reports the first.
func readRecords(ctx context.Context, path string) ([]Record, error) {
	text, err := textfile.Read(ctx, path)
	if err != nil {
		return nil, err
	}
	var records []Record
	for n, line := range textfile.Lines(text) {
		records = append(records, Record{Line: n, path: path, text: line})
	}
	if len(records) == 0 {
		return nil, engine.BadInput(path, 0, "the file holds no cases")
	}
	if err := par.For(ctx, len(records), func(i int) error { return records[i].parse() }); err != nil {
		return nil, err
	}
	lines := make(map[string]int, len(records))
	for _, r := range records {
		if first, ok := lines[r.ID]; ok {
			return nil, r.Fault("tort_id %q is also on line %d", r.ID, first)
		}
		lines[r.ID] = r.Line
	}
	return records, nil
}

// ReadEach returns what convert makes of each of a file's records.
func ReadEach[T any](ctx context.Context, path string, convert func(*Record) (T, error)) ([]T, error) {
	records, err := readRecords(ctx, path)
	if err != nil {
		return nil, err
	}
	values := make([]T, len(records))
	return values, par.For(ctx, len(records), func(i int) (err error) {
		values[i], err = convert(&records[i])
		return err
	})
}

// Fault returns an error that names the record's file and line.
func (r *Record) Fault(format string, args ...any) error {
	return engine.BadInput(r.path, r.Line, format, args...)
}

func (r *Record) parse() error {
	if line := strings.TrimSpace(r.text); line[0] == '[' || line == "{" {
		return r.Fault("this is not JSON Lines: each case must be one JSON object on a line of its own")
	}
	// A few such records do not make the whole file garbled.
	if textfile.Garbled(r.text) {
		return r.Fault("the record is not UTF-8 (Shift JIS?): save it as UTF-8")
	}
	if err := textfile.JSON(r.path, r.Line, r.text, &r.fields); err != nil {
		return err
	}
	if r.ID = idOf(r.fields.ID); r.ID == "" {
		return r.Fault("the record needs a tort_id, as a string or a number")
	}
	for party, list := range r.lists() {
		if list == nil {
			return r.Fault("the record has no %s: write [] for none", parties[party])
		}
		if len(*list) > maxClaims {
			return r.Fault("%s has %d entries, and the limit is %d", parties[party], len(*list), maxClaims)
		}
		for i, e := range *list {
			if idOf(e.ID) == "" {
				return r.Fault("entry %d of %s needs an id, as a string or a number", i+1, parties[party])
			}
		}
	}
	return nil
}

// idOf returns an id that was written as a string or a number, or else "".
func idOf(raw json.RawMessage) string {
	var id string
	if len(raw) > 0 && '0' <= raw[0] && raw[0] <= '9' {
		return string(raw)
	}
	if json.Unmarshal(raw, &id) != nil {
		return ""
	}
	return strings.TrimSpace(id)
}

func (r *Record) lists() [2]*[]entry { return [2]*[]entry{r.fields.Plaintiff, r.fields.Defendant} }

// Tort returns the case without its labels.
func (r *Record) Tort() (ir.Tort, error) {
	t := ir.Tort{ID: r.ID, Facts: []string{}, Claims: []ir.Claim{}}
	if r.fields.Facts == nil {
		return t, r.Fault("the record has no undisputed_facts: write [] for none")
	}
	for i, e := range *r.fields.Facts {
		if e.Text == nil {
			return t, r.Fault("entry %d of undisputed_facts has no description", i+1)
		}
		t.Facts = append(t.Facts, *e.Text)
	}
	for party, list := range r.lists() {
		for i, e := range *list {
			if e.Text == nil {
				return t, r.Fault("entry %d of %s has no description", i+1, parties[party])
			}
			t.Claims = append(t.Claims, ir.Claim{Defendant: party == 1, ID: idOf(e.ID), Text: *e.Text})
		}
	}
	return t, nil
}

// Outcome returns the labels, or an error if one is null or missing.
func (r *Record) Outcome() (ir.Outcome, error) {
	o := ir.Outcome{ID: r.ID, Claims: []string{}, Accepted: []bool{}}
	unlabelled := func(what string) error { return r.Fault("%s is null or missing, where true or false is needed", what) }
	if r.fields.Decision == nil {
		return o, unlabelled("court_decision")
	}
	o.Tort = *r.fields.Decision
	for party, list := range r.lists() {
		for i, e := range *list {
			if e.Accepted == nil {
				return o, unlabelled(fmt.Sprintf("is_accepted in entry %d of %s", i+1, parties[party]))
			}
			o.Claims = append(o.Claims, ir.Claim{Defendant: party == 1, ID: idOf(e.ID)}.Name())
			o.Accepted = append(o.Accepted, *e.Accepted)
		}
	}
	return o, nil
}
