package ir

import (
	"fmt"
	"io"
)

// Heads names the attention heads that rank documents, best first.
type Heads struct {
	// Model identifies the model that they belong to.
	Model string
	Items []Head
}

// A Head is one attention head. Layers and heads count from 0.
type Head struct {
	Layer int `json:"layer"`
	Head  int `json:"head"`
	// Merit is what the head scored when it was detected.
	Merit float64 `json:"merit,omitempty"`
}

// FileName implements engine.Exporter.
func (Heads) FileName(node string) string { return node + ".jsonl" }

// Export writes one JSON object for each head.
func (h Heads) Export(w io.Writer) error { return jsonLines(w, h.Items) }

// Show prints each head as LAYER-HEAD, with its merit.
func (h Heads) Show(w io.Writer) error {
	fmt.Fprintf(w, "%d heads\n", len(h.Items))
	for _, head := range h.Items {
		fmt.Fprintf(w, "%d-%d  %.4g\n", head.Layer, head.Head, head.Merit)
	}
	return nil
}
