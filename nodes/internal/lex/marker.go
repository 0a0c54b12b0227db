package lex

import (
	"slices"
	"strings"
)

const (
	markerEnd      = "_SUPPRESSED"
	shortestMarker = len("DATE" + markerEnd)
)

// isMarker reports whether a word in lower case stands for removed text.
func isMarker(word string) bool { return slices.Contains(markerWords, word) }

var markerWords = []string{"fragment_suppressed", "reference_suppressed", "citation_suppressed", "date_suppressed"}

// withoutMarkers takes them out of a text in lower case.
func withoutMarkers(text string) string {
	for _, marker := range markerWords {
		text = strings.ReplaceAll(text, marker, "")
	}
	return text
}

// A Span is a range of bytes in a text.
type Span struct{ Start, End int }

// Citations finds the markers that stand for removed citations, without the
// brackets that they may have.
func Citations(text string) []Span {
	var spans []Span
	for at := 0; ; {
		i := strings.Index(text[at:], markerEnd)
		if i < 0 {
			return spans
		}
		i += at
		at = i + len(markerEnd)
		for _, kind := range [...]string{"FRAGMENT", "REFERENCE", "CITATION"} {
			if strings.HasSuffix(text[:i], kind) {
				spans = append(spans, Span{i - len(kind), at})
			}
		}
	}
}
