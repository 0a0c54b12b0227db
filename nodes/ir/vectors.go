package ir

import (
	"fmt"
	"io"
	"slices"
)

// Vectors holds one or more embeddings for each text.
type Vectors struct {
	// Space identifies what made the vectors. Mixing spaces is an error.
	Space string
	Dim   int
	// IDs is sorted. The vectors of IDs[i] are rows Starts[i] to Starts[i+1].
	IDs    []string
	Starts []int
	Data   []float32 `cbor:"-"`
}

// Rows returns the vectors of IDs[i], one after another.
func (v Vectors) Rows(i int) []float32 { return v.Data[v.Starts[i]*v.Dim : v.Starts[i+1]*v.Dim] }

// Find returns the vectors of a text, one after another.
func (v Vectors) Find(id string) ([]float32, bool) {
	if i, ok := slices.BinarySearch(v.IDs, id); ok {
		return v.Rows(i), true
	}
	return nil, false
}

// Comparable returns an error unless both sets lie in one space.
func (v Vectors) Comparable(other Vectors) error {
	if v.Space != other.Space || v.Dim != other.Dim {
		return fmt.Errorf("the vectors lie in different spaces (%s, %d dimensions, and %s, %d dimensions): embed both sides with one model",
			v.Space, v.Dim, other.Space, other.Dim)
	}
	return nil
}

// Keep implements engine.Keyed.
func (v Vectors) Keep(keep func(string) bool) Vectors {
	out := Vectors{Space: v.Space, Dim: v.Dim, Starts: []int{0}}
	for i, id := range v.IDs {
		if keep(id) {
			out.Starts = append(out.Starts, out.Starts[len(out.IDs)]+v.Starts[i+1]-v.Starts[i])
			out.IDs, out.Data = append(out.IDs, id), append(out.Data, v.Rows(i)...)
		}
	}
	return out
}

// Bulk implements engine.Bulky.
func (v *Vectors) Bulk() []any { return []any{&v.Data} }

// FileName implements engine.Exporter.
func (Vectors) FileName(node string) string { return node + ".jsonl" }

// Export writes one JSON object for each text.
func (v Vectors) Export(w io.Writer) error {
	type line struct {
		ID      string      `json:"id"`
		Vectors [][]float32 `json:"vectors"`
	}
	lines := make([]line, len(v.IDs))
	for i, id := range v.IDs {
		lines[i] = line{id, slices.Collect(slices.Chunk(v.Rows(i), v.Dim))}
	}
	return jsonLines(w, lines)
}

// Show prints the start of each text's first vector.
func (v Vectors) Show(w io.Writer) error {
	fmt.Fprintf(w, "%d texts, %d dimensions, space %s\n", len(v.IDs), v.Dim, v.Space)
	for i, id := range v.IDs {
		rows := v.Rows(i)
		fmt.Fprintf(w, "%s  %d vectors  %.3f…\n", id, v.Starts[i+1]-v.Starts[i], rows[:min(6, v.Dim, len(rows))])
	}
	return nil
}
