package ir

import (
	"cmp"
	"io"
)

// Text is the content of a file: a command's output or a submission.
type Text struct {
	// Name is the file's name as an output. Without it, the node's name serves.
	Name string
	Data string `cbor:"-"`
}

// Bulk implements engine.Bulky.
func (t *Text) Bulk() []any { return []any{&t.Data} }

// FileName implements engine.Exporter.
func (t Text) FileName(node string) string { return cmp.Or(t.Name, node+".txt") }

// Export writes the text as it is.
func (t Text) Export(w io.Writer) error {
	_, err := io.WriteString(w, t.Data)
	return err
}

// Show prints the text as it is.
func (t Text) Show(w io.Writer) error { return t.Export(w) }

// A RunFile is the text of a TREC run. It is named after its node, so that one
// pipeline can write several.
type RunFile struct {
	Text
}

// FileName implements engine.Exporter.
func (RunFile) FileName(node string) string { return node + ".trec" }
