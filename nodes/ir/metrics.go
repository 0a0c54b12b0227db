package ir

import (
	"fmt"
	"io"
)

// Metrics holds scores together with each query's share in them, which is what
// a significance test resamples.
type Metrics struct {
	Queries []string
	Items   []Metric
}

// A Metric is sum(Num) / sum(Den), with one term for each query. A mean has Den
// all 1; micro-F1 has twice the hits over the returned plus the gold. Without
// Den it is a count: sum(Num).
type Metric struct {
	Name     string
	Num, Den []float64
}

// Value returns the metric over all queries. It is 0 when Den sums to 0.
func (m Metric) Value() float64 {
	var num, den float64
	for _, x := range m.Num {
		num += x
	}
	if len(m.Den) == 0 {
		return num
	}
	for _, x := range m.Den {
		den += x
	}
	if den == 0 {
		return 0
	}
	return num / den
}

// FileName implements engine.Exporter.
func (Metrics) FileName(node string) string { return node + ".jsonl" }

// Export writes one JSON object for each metric.
func (m Metrics) Export(w io.Writer) error {
	type line struct {
		Metric string  `json:"metric"`
		Value  float64 `json:"value"`
	}
	lines := make([]line, len(m.Items))
	for i, item := range m.Items {
		lines[i] = line{item.Name, item.Value()}
	}
	return jsonLines(w, lines)
}

// Show prints one line for each metric.
func (m Metrics) Show(w io.Writer) error {
	fmt.Fprintf(w, "%d queries\n", len(m.Queries))
	for _, item := range m.Items {
		fmt.Fprintf(w, "%-12s %.4f\n", item.Name, item.Value())
	}
	return nil
}
