package tortfile

import (
	"encoding/json"
	"errors"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"

	"colieeflow/engine"
	"colieeflow/nodes/ir"
)

const sample = `{"version":"v","tort_id":"01","undisputed_facts":[{"id":"0","description":"事実"}],` +
	`"plaintiff_claims":[{"id":"0","description":"\u4e3b張","is_accepted":null,"page":1.50},{"id":1,"description":"null"}],` +
	`"defendant_claims":[],"court_decision":null,"extra":{"is_accepted":"<kept>"}}`

func read(t *testing.T, text string) ([]Record, error) {
	path := filepath.Join(t.TempDir(), "test.jsonl")
	if err := os.WriteFile(path, []byte(text), 0o644); err != nil {
		t.Fatal(err)
	}
	return ReadEach(t.Context(), path, func(r *Record) (Record, error) {
		_, err := r.Tort()
		return *r, err
	})
}

// alternating finds a tort, and accepts every other claim from the first.
func alternating(c ir.Tort) ir.Judgment {
	j := ir.Judgment{ID: c.ID, Tort: true, Claims: c.Claims}
	for i := range c.Claims {
		j.Rulings = append(j.Rulings, ir.Ruling{Accepted: i%2 == 0})
	}
	return j
}

func TestFillingChangesOnlyLabels(t *testing.T) {
	records, err := read(t, "\ufeff\r\n"+sample+"\r\n\r\n")
	if err != nil {
		t.Fatal(err)
	}
	c, _ := records[0].Tort()
	if want := (ir.Tort{ID: "01", Facts: []string{"事実"}, Claims: []ir.Claim{{ID: "0", Text: "主張"}, {ID: "1", Text: "null"}}}); !reflect.DeepEqual(c, want) {
		t.Errorf("read %+v", c)
	}
	if _, err := records[0].Outcome(); err == nil || !strings.Contains(err.Error(), ":2: court_decision is null") {
		t.Errorf("null labels gave %v", err)
	}
	got, err := records[0].Filled(alternating(c))
	want := strings.NewReplacer(`"is_accepted":null`, `"is_accepted":true`, `"null"}`, `"null","is_accepted":false}`, `"court_decision":null`, `"court_decision":true`).Replace(sample)
	if got != want || err != nil {
		t.Errorf("got %s, %v\nwant %s", got, err, want)
	}
	c.Claims = c.Claims[:1]
	if _, err := records[0].Filled(alternating(c)); err == nil {
		t.Error("a judgment of other claims was written")
	}
}

func TestFaultsNameTheirLine(t *testing.T) {
	second := strings.Replace(sample, `"01"`, `2`, 1)
	for line, want := range map[string]string{
		sample:                 `tort_id "01" is also on line 1`,
		second[:len(second)-9]: "not valid JSON",
		"[" + second + "]":     "not JSON Lines",
		strings.Replace(second, `"tort_id":2`, `"tort_id":null`, 1):              "needs a tort_id",
		strings.Replace(second, "defendant_claims", "defendants", 1):             "no defendant_claims",
		strings.Replace(second, "undisputed_facts", "facts", 1):                  "no undisputed_facts",
		strings.Replace(second, `"id":1,`, ``, 1):                                "entry 2 of plaintiff_claims needs an id",
		strings.Replace(second, `"description":"null"`, `"text":""`, 1):          "entry 2 of plaintiff_claims has no description",
		strings.Replace(second, `"is_accepted":null`, `"is_accepted":"True"`, 1): "is_accepted is a JSON string, where true or false is needed",
		strings.Replace(second, "事実", strings.Repeat("\x8e\x96\x8bN", 20), 1):    "not UTF-8",
	} {
		_, err := read(t, sample+"\n\n"+line+"\n")
		if fault, ok := errors.AsType[*engine.InputError](err); !ok || fault.Line != 3 || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q on line 3", err, want)
		}
	}
}

// Whatever is read must come back from the writer as the same case, fully labelled.
func FuzzRecord(f *testing.F) {
	f.Add(sample)
	f.Add(`{"TORT_ID":3, "undisputed_facts":[], "Plaintiff_Claims":[], "defendant_claims":[ {"id":"a","description":"","Is_Accepted":true,"is_accepted":null} ]}`)
	f.Add(`{"tort_id":3,"undisputed_facts":[],"plaintiff_claims":null,"plaintiff_claims":[],"defendant_claims":[]}`)
	f.Fuzz(func(t *testing.T, line string) {
		r := Record{text: line}
		if strings.TrimSpace(line) == "" || r.parse() != nil {
			return
		}
		c, err := r.Tort()
		if err != nil {
			return
		}
		j := alternating(c)
		filled, err := r.Filled(j)
		if err != nil {
			if !strings.Contains(err.Error(), "twice") {
				t.Fatal(err)
			}
			return
		}
		back := Record{text: filled}
		if err := json.Unmarshal([]byte(filled), &back.fields); err != nil {
			t.Fatal(err)
		}
		back.ID = idOf(back.fields.ID)
		again, _ := back.Tort()
		o, err := back.Outcome()
		if err != nil || !reflect.DeepEqual(again, c) || !o.Tort || !slices.EqualFunc(o.Accepted, j.Rulings, func(a bool, r ir.Ruling) bool { return a == r.Accepted }) {
			t.Fatalf("%s came back as %s: %v", line, filled, err)
		}
	})
}
