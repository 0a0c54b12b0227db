package ir

import (
	"fmt"
	"io"
)

// Triples are examples for training a reranker.
type Triples struct {
	Items []Triple
}

// A Triple is a query with one relevant document and some that are not. Each is
// the whole text, or the piece of it that the model should read.
type Triple struct {
	Query     Doc   `json:"query"`
	Positive  Doc   `json:"positive"`
	Negatives []Doc `json:"negatives"`
}

// Bulk implements engine.Bulky.
func (t *Triples) Bulk() []any {
	var texts []any
	for i := range t.Items {
		item := &t.Items[i]
		texts = append(texts, &item.Query.Text, &item.Positive.Text)
		for j := range item.Negatives {
			texts = append(texts, &item.Negatives[j].Text)
		}
	}
	return texts
}

// FileName implements engine.Exporter.
func (Triples) FileName(node string) string { return node + ".jsonl" }

// Export writes one JSON object for each triple.
func (t Triples) Export(w io.Writer) error { return jsonLines(w, t.Items) }

// Show prints the ids of each triple.
func (t Triples) Show(w io.Writer) error {
	fmt.Fprintf(w, "%d triples\n", len(t.Items))
	for _, item := range t.Items {
		fmt.Fprintf(w, "%s  +%s ", item.Query.ID, item.Positive.ID)
		for _, negative := range item.Negatives {
			fmt.Fprintf(w, " -%s", negative.ID)
		}
		fmt.Fprintln(w)
	}
	return nil
}
