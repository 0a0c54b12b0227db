package ir

import (
	"fmt"
	"io"
)

// Examples holds the solved questions that each query's prompt shows.
type Examples struct {
	Items []Shots
}

// Shots are one query's examples, the most similar last.
type Shots struct {
	Query    string    `json:"query"`
	Examples []Example `json:"examples"`
}

// An Example is a training question with its documents and its gold answer.
type Example struct {
	ID    string    `json:"id"`
	Query string    `json:"text"`
	Docs  []Passage `json:"docs,omitempty"`
	Yes   bool      `json:"yes"`
}

// A Passage is a document as a prompt shows it.
type Passage struct {
	ID   string `json:"id"`
	Text string `json:"text"`
}

func (s Shots) id() string { return s.Query }

// Find returns a query's examples.
func (e Examples) Find(query string) (Shots, bool) { return find(e.Items, query) }

// Keep implements engine.PerQuery.
func (e Examples) Keep(keep func(string) bool) Examples { return Examples{Items: kept(e.Items, keep)} }

// Join implements engine.PerQuery.
func (e Examples) Join(other Examples) Examples { return Examples{Items: joined(e.Items, other.Items)} }

// FileName implements engine.Exporter.
func (Examples) FileName(node string) string { return node + ".jsonl" }

// Export writes one JSON object for each query.
func (e Examples) Export(w io.Writer) error { return jsonLines(w, e.Items) }

// Show prints the start of each example.
func (e Examples) Show(w io.Writer) error {
	fmt.Fprintf(w, "%d queries\n", len(e.Items))
	for _, s := range e.Items {
		fmt.Fprintf(w, "%s  %d examples\n", s.Query, len(s.Examples))
		for _, x := range s.Examples {
			fmt.Fprintf(w, "    %s  %s  %s\n", x.ID, YN(x.Yes), excerpt(x.Query, 80))
		}
	}
	return nil
}
