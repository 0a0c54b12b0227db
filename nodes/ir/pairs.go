package ir

import (
	"fmt"
	"io"
	"slices"
)

// Pairs holds labelled pairs of arguments, from which an attack model learns.
type Pairs struct {
	Items []Pair
}

// A Pair is two arguments, and whether they conflict.
type Pair struct {
	_        struct{} `cbor:",toarray"`
	A        string   `json:"a"`
	B        string   `json:"b"`
	Conflict bool     `json:"conflict"`
	// Source is the case that the pair was drawn from, if any.
	Source string `json:"source,omitempty"`
}

// Conflicts counts the pairs that conflict.
func (p Pairs) Conflicts() (n int) {
	for _, pair := range p.Items {
		if pair.Conflict {
			n++
		}
	}
	return n
}

// Texts returns the distinct arguments in sorted order, and each pair as two
// positions among them.
func (p Pairs) Texts() (texts []string, pairs [][2]int) {
	for _, pair := range p.Items {
		texts = append(texts, pair.A, pair.B)
	}
	slices.Sort(texts)
	texts = slices.Compact(texts)
	pairs = make([][2]int, len(p.Items))
	for i, pair := range p.Items {
		pairs[i][0], _ = slices.BinarySearch(texts, pair.A)
		pairs[i][1], _ = slices.BinarySearch(texts, pair.B)
	}
	return texts, pairs
}

// PairID is the id of the case that stands for the i-th pair.
func PairID(i int) string { return fmt.Sprintf("%07d", i+1) }

// FileName implements engine.Exporter.
func (Pairs) FileName(node string) string { return node + ".jsonl" }

// Export writes one JSON object for each pair.
func (p Pairs) Export(w io.Writer) error { return jsonLines(w, p.Items) }

// Show prints one line for each pair.
func (p Pairs) Show(w io.Writer) error {
	fmt.Fprintf(w, "%d pairs, %d in conflict\n", len(p.Items), p.Conflicts())
	for _, pair := range p.Items {
		relation := "other"
		if pair.Conflict {
			relation = "conflict"
		}
		fmt.Fprintf(w, "%-8s  %s | %s\n", relation, excerpt(pair.A, 60), excerpt(pair.B, 60))
	}
	return nil
}
