package ir

import (
	"fmt"
	"io"
)

// Prompts holds what a language model is to be asked about each query, or about
// each pair of a query and a document.
type Prompts struct {
	Items []Prompt
}

// A Prompt is one request.
type Prompt struct {
	Query string `json:"query"`
	// Doc is empty in a prompt about the query as a whole.
	Doc    string `json:"doc,omitempty"`
	System string `json:"system,omitempty"`
	User   string `json:"user" cbor:"-"`
	// Offered holds the ids of the documents among which a reply may choose,
	// best first.
	Offered []string `json:"offered,omitempty"`
}

func (p Prompt) id() string { return p.Query }

// Keep implements engine.PerQuery.
func (p Prompts) Keep(keep func(string) bool) Prompts { return Prompts{Items: kept(p.Items, keep)} }

// Join implements engine.PerQuery.
func (p Prompts) Join(other Prompts) Prompts { return Prompts{Items: joined(p.Items, other.Items)} }

// Bulk implements engine.Bulky.
func (p *Prompts) Bulk() []any {
	texts := make([]any, len(p.Items))
	for i := range p.Items {
		texts[i] = &p.Items[i].User
	}
	return texts
}

// FileName implements engine.Exporter.
func (Prompts) FileName(node string) string { return node + ".jsonl" }

// Export writes one JSON object for each prompt.
func (p Prompts) Export(w io.Writer) error { return jsonLines(w, p.Items) }

// Show prints the prompts of the first query whole, and the size of the others.
func (p Prompts) Show(w io.Writer) error {
	fmt.Fprintf(w, "%d prompts\n", len(p.Items))
	for _, item := range p.Items {
		fmt.Fprintf(w, "%s  %d bytes\n", ItemName(item.Query, item.Doc), len(item.System)+len(item.User))
		if item.Query != p.Items[0].Query {
			continue
		}
		if item.System != "" {
			fmt.Fprintf(w, "--- system\n%s\n", item.System)
		}
		fmt.Fprintf(w, "--- user\n%s\n---\n", item.User)
	}
	return nil
}
