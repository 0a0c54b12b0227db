package text

import (
	"context"
	"regexp"
	"slices"
	"sort"

	"colieeflow/engine"
	"colieeflow/nodes/internal/lex"
	"colieeflow/nodes/ir"
)

// Windows cuts out the words around each citation marker, as the pieces of a
// query. The markers are FRAGMENT_SUPPRESSED, REFERENCE_SUPPRESSED and
// CITATION_SUPPRESSED, bare or in brackets, and they stay in the text. A text
// without any is cut into chunks as long as a window.
type Windows struct {
	Docs ir.Docs `in:"docs"`

	// Before is the number of words kept before the marker.
	Before int `param:"before" min:"0" max:"1000000"`
	// After is the number of words kept after it.
	After int `param:"after" min:"0" max:"1000000"`
	// Merge gives one window to a list of citations: markers with at most this
	// many words between them.
	Merge int `param:"merge" min:"0"`
	// Paragraph ends a window at the edges of its paragraph, where a line starts
	// with a number such as [12].
	Paragraph bool `param:"paragraph"`
}

// Three digits at most, since a year in brackets starts a citation.
var paragraphStart = regexp.MustCompile(`\n[ \t]*\[\d{1,3}\]`)

// Run implements engine.Node.
func (n Windows) Run(ctx context.Context) (ir.Docs, error) {
	marked := map[string]bool{}
	for _, doc := range n.Docs.Items {
		marked[doc.ID] = marked[doc.ID] || len(lex.Citations(doc.Text)) > 0
	}
	without := 0
	for _, ok := range marked {
		if !ok {
			without++
		}
	}
	if without > 0 {
		engine.Notef(ctx, "%d of %d texts have no citation marker, and are used whole, in chunks", without, len(marked))
	}
	return split(ctx, n.Docs, func(doc ir.Doc, words []lex.Span) []ir.Doc {
		if !marked[doc.ID] {
			return Chunks{Words: max(n.Before+n.After, 1)}.cut(doc, words)
		}
		return n.cut(doc, words)
	})
}

func (n Windows) cut(doc ir.Doc, words []lex.Span) []ir.Doc {
	wordAt := func(offset int) int {
		return sort.Search(len(words), func(i int) bool { return words[i].End > offset })
	}
	edges := []int{0}
	if n.Paragraph {
		for _, match := range paragraphStart.FindAllStringIndex(doc.Text, -1) {
			edges = append(edges, wordAt(match[0]))
		}
	}
	edges = append(edges, len(words))
	var windows []ir.Doc
	for markers := lex.Citations(doc.Text); len(markers) > 0; {
		first := wordAt(markers[0].Start)
		p, _ := slices.BinarySearch(edges, first+1)
		last := first
		// The bound on a list keeps a table of authorities from becoming one window.
		for ; len(markers) > 0; markers = markers[1:] {
			next := wordAt(markers[0].Start)
			if next-last-1 > n.Merge || next >= edges[p] || next-first > n.Before+n.After {
				break
			}
			last = next
		}
		window := piece(doc, words[max(first-n.Before, edges[p-1]):min(last+1+n.After, edges[p])])
		if len(windows) == 0 || windows[len(windows)-1].Text != window.Text {
			windows = append(windows, window)
		}
	}
	return windows
}
