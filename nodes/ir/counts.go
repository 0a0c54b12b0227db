package ir

import (
	"fmt"
	"io"
)

// Counts holds a predicted number of relevant documents for each query.
type Counts struct {
	Queries []Count
}

// A Count is one query's prediction. It is not rounded: the cutoff does that.
type Count struct {
	Query string  `json:"query"`
	N     float64 `json:"count"`
}

func (c Count) id() string { return c.Query }

// Find returns a query's prediction.
func (c Counts) Find(query string) (Count, bool) { return find(c.Queries, query) }

// Keep implements engine.PerQuery.
func (c Counts) Keep(keep func(string) bool) Counts { return Counts{Queries: kept(c.Queries, keep)} }

// Join implements engine.PerQuery.
func (c Counts) Join(other Counts) Counts { return Counts{Queries: joined(c.Queries, other.Queries)} }

// FileName implements engine.Exporter.
func (Counts) FileName(node string) string { return node + ".jsonl" }

// Export writes one JSON object for each query.
func (c Counts) Export(w io.Writer) error { return jsonLines(w, c.Queries) }

// Show prints one line for each query.
func (c Counts) Show(w io.Writer) error {
	fmt.Fprintf(w, "%d queries\n", len(c.Queries))
	for _, q := range c.Queries {
		fmt.Fprintf(w, "%s  %.2f\n", q.Query, q.N)
	}
	return nil
}
