package experiment

import (
	"math"
	"slices"
	"strconv"

	"colieeflow/engine"
	"colieeflow/nodes/ir"
)

// A Sample is one metric with each query's share in it.
type Sample struct {
	ir.Metric
	Queries []string
}

// Scores holds what a variant reported, in the order of the pipeline.
type Scores []Sample

// ReadScores returns the metrics of a variant's reports that finished.
func ReadScores(result *engine.Result, v *engine.Variant) (scores Scores, err error) {
	for _, t := range v.Reports {
		if !result.Outcome(t.Step).Done() {
			continue
		}
		value, err := result.Value(t.Step)
		if err != nil {
			return nil, err
		}
		metrics, _ := value.(ir.Metrics)
		for _, m := range metrics.Items {
			scores = append(scores, Sample{m, metrics.Queries})
		}
	}
	return scores, nil
}

// Find returns the metric with the name.
func (s Scores) Find(name string) (Sample, bool) {
	if i := slices.IndexFunc(s, func(m Sample) bool { return m.Name == name }); i >= 0 {
		return s[i], true
	}
	return Sample{}, false
}

// Format writes the metric with the name, or "-" if there is none.
func (s Scores) Format(name string) string {
	if m, ok := s.Find(name); ok {
		return m.Format()
	}
	return "-"
}

// Values maps each metric's name to its value.
func (s Scores) Values() map[string]float64 {
	values := make(map[string]float64, len(s))
	for _, m := range s {
		values[m.Name] = m.Value()
	}
	return values
}

// Only returns the sample over the queries that pass.
func (s Sample) Only(keep func(query string) bool) Sample {
	out := Sample{Name: s.Name}
	for i, query := range s.Queries {
		if keep(query) {
			out.Queries, out.Num = append(out.Queries, query), append(out.Num, s.Num[i])
			if len(s.Den) > 0 {
				out.Den = append(out.Den, s.Den[i])
			}
		}
	}
	return out
}

// Format writes a count whole, and any other metric to four places.
func (s Sample) Format() string {
	if len(s.Den) == 0 {
		return strconv.FormatFloat(math.Round(s.Value()*100)/100, 'f', -1, 64)
	}
	return strconv.FormatFloat(s.Value(), 'f', 4, 64)
}
