// Package ir holds the value types that flow between nodes. Every collection is
// sorted by id, so that equal content has equal bytes.
package ir

import (
	"encoding/json"
	"io"
	"slices"
	"strings"
)

// An entry is an element of a collection sorted by id.
type entry interface{ id() string }

func byID[E entry](a, b E) int { return strings.Compare(a.id(), b.id()) }

// search returns the position of the first entry with the id.
func search[E entry](entries []E, id string) (int, bool) {
	return slices.BinarySearchFunc(entries, id, func(e E, id string) int { return strings.Compare(e.id(), id) })
}

// find returns the first entry with the id.
func find[E entry](entries []E, id string) (e E, ok bool) {
	if i, ok := search(entries, id); ok {
		return entries[i], true
	}
	return e, false
}

// kept returns a new slice of the entries whose id passes.
func kept[E entry](entries []E, keep func(string) bool) []E {
	return slices.DeleteFunc(slices.Clone(entries), func(e E) bool { return !keep(e.id()) })
}

// joined returns a new sorted slice of the entries of both.
func joined[E entry](a, b []E) []E {
	all := slices.Concat(a, b)
	slices.SortStableFunc(all, byID)
	return all
}

// jsonLines writes one JSON object for each element.
func jsonLines[E any](w io.Writer, elements []E) error {
	enc := json.NewEncoder(w)
	enc.SetEscapeHTML(false)
	for _, e := range elements {
		if err := enc.Encode(e); err != nil {
			return err
		}
	}
	return nil
}

// excerpt returns the first n characters of text on one line.
func excerpt(text string, n int) string {
	line := []rune(strings.Join(strings.Fields(text[:min(len(text), 8*n)]), " "))
	if len(line) > n {
		return string(line[:n]) + "…"
	}
	return string(line)
}
