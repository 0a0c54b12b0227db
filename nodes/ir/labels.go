package ir

import (
	"fmt"
	"io"
	"slices"
	"strings"
)

// Labels holds the relevant documents of each query.
type Labels struct {
	Queries []Gold
}

// Gold is one query's relevant documents, sorted and without repeats.
type Gold struct {
	Query string   `json:"query"`
	Docs  []string `json:"docs"`
	// Grades holds each document's relevance, above 0. It is nil when all are 1.
	Grades []int `json:"grades,omitempty"`
}

func (g Gold) id() string { return g.Query }

// Has reports whether the document is relevant.
func (g Gold) Has(doc string) bool {
	_, ok := slices.BinarySearch(g.Docs, doc)
	return ok
}

// Find returns a query's labels.
func (l Labels) Find(query string) (Gold, bool) { return find(l.Queries, query) }

// Keep implements engine.PerQuery.
func (l Labels) Keep(keep func(string) bool) Labels { return Labels{Queries: kept(l.Queries, keep)} }

// Join implements engine.PerQuery.
func (l Labels) Join(other Labels) Labels { return Labels{Queries: joined(l.Queries, other.Queries)} }

// FileName implements engine.Exporter.
func (Labels) FileName(node string) string { return node + ".jsonl" }

// Export writes one JSON object for each query.
func (l Labels) Export(w io.Writer) error { return jsonLines(w, l.Queries) }

// Show prints one line for each query.
func (l Labels) Show(w io.Writer) error {
	fmt.Fprintf(w, "%d queries\n", len(l.Queries))
	for _, g := range l.Queries {
		fmt.Fprintf(w, "%s  %s\n", g.Query, strings.Join(g.Docs, " "))
	}
	return nil
}
