package tortfile

import (
	"encoding/json"
	"slices"
	"strconv"
	"strings"

	"colieeflow/nodes/internal/textfile"
	"colieeflow/nodes/ir"
)

// Filled returns the record with the judgment's decisions in place of its
// labels. Every other field keeps its place and its value as it was written.
func (r *Record) Filled(j ir.Judgment) (string, error) {
	t, err := r.Tort()
	if err != nil {
		return "", err
	}
	if !slices.Equal(t.Claims, j.Claims) {
		return "", r.Fault("case %s has other claims here than those that were judged", r.ID)
	}
	members, err := textfile.Items(r.path, r.Line, r.text)
	if err != nil {
		return "", err
	}
	plaintiff := len(*r.fields.Plaintiff)
	for party, rulings := range [2][]ir.Ruling{j.Rulings[:plaintiff], j.Rulings[plaintiff:]} {
		key := parties[party]
		at := slices.IndexFunc(members, isKey(key))
		if slices.ContainsFunc(members[at+1:], isKey(key)) {
			return "", r.Fault("the record has %s twice", key)
		}
		if members[at].Value, err = r.fillList(members[at].Value, rulings); err != nil {
			return "", err
		}
	}
	return object(members, "court_decision", j.Tort), nil
}

func (r *Record) fillList(list string, rulings []ir.Ruling) (string, error) {
	claims, err := textfile.Items(r.path, r.Line, list)
	if err != nil {
		return "", err
	}
	filled := make([]string, len(claims))
	for i, claim := range claims {
		members, err := textfile.Items(r.path, r.Line, claim.Value)
		if err != nil {
			return "", err
		}
		filled[i] = object(members, "is_accepted", rulings[i].Accepted)
	}
	return "[" + strings.Join(filled, ",") + "]", nil
}

// isKey matches keys as encoding/json does when it reads them.
func isKey(key string) func(textfile.Item) bool {
	return func(m textfile.Item) bool { return strings.EqualFold(m.Key, key) }
}

// object writes the members as JSON, with the label set or added.
func object(members []textfile.Item, label string, value bool) string {
	if !slices.ContainsFunc(members, isKey(label)) {
		members = append(members, textfile.Item{Key: label})
	}
	written := make([]string, len(members))
	for i, m := range members {
		if isKey(label)(m) {
			m.Key, m.Value = label, strconv.FormatBool(value)
		}
		key, _ := json.Marshal(m.Key) // a string always encodes
		written[i] = string(key) + ":" + m.Value
	}
	return "{" + strings.Join(written, ",") + "}"
}
