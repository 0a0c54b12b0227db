package ir

import (
	"cmp"
	"fmt"
	"io"
	"math"
	"slices"
)

// Classifier is a linear rule that answers Yes where the bias and the weighted
// features sum to more than 0.
type Classifier struct {
	Names   []string  `json:"names"`
	Weights []float64 `json:"weights"`
	Bias    float64   `json:"bias"`
}

// FileName implements engine.Exporter.
func (Classifier) FileName(node string) string { return node + ".jsonl" }

// Export writes one JSON object.
func (c Classifier) Export(w io.Writer) error { return jsonLines(w, []Classifier{c}) }

// Show prints the weights, largest first.
func (c Classifier) Show(w io.Writer) error {
	order := make([]int, len(c.Names))
	for i := range order {
		order[i] = i
	}
	slices.SortStableFunc(order, func(a, b int) int { return cmp.Compare(math.Abs(c.Weights[b]), math.Abs(c.Weights[a])) })
	fmt.Fprintf(w, "%+.3f  bias\n", c.Bias)
	for _, i := range order {
		fmt.Fprintf(w, "%+.3f  %s\n", c.Weights[i], c.Names[i])
	}
	return nil
}
