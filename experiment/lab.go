// Package experiment runs controlled ablations: grids, comparisons with
// significance tests, and an audit of the data.
package experiment

import (
	"cmp"
	"math"
	"slices"
	"strconv"

	"colieeflow/engine"
	"colieeflow/engine/pipeline"
	"colieeflow/nodes/ir"
)

// A Lab is a pipeline with the flags of one command.
type Lab struct {
	File  *pipeline.File
	Kinds []engine.Kind
	// Request holds the split, folds and limit. Its variants are ignored.
	Request engine.Request
	// Sets holds the --set flags, which apply last.
	Sets []pipeline.Override
	// Metric, if not "", is tested in place of the pipeline's.
	Metric string
	// Plan and Execute plan and run, and tell the user how that goes.
	Plan    func(engine.Request) (*engine.Plan, error)
	Execute func(*engine.Plan) (*engine.Result, error)
}

func (l *Lab) request(variants ...pipeline.Variant) engine.Request {
	req := l.Request
	req.Variants = variants
	return req
}

// Tested returns the name of the metric to test and the report that makes it.
// preferred, if not "", comes before the pipeline's own choice.
func (l *Lab) Tested(v *engine.Variant, preferred string) (string, engine.Target, error) {
	name, at := cmp.Or(l.Metric, preferred), l.File.Pos
	if m := l.File.Metric; name == "" && m != nil {
		name, at = m.Text, m.Pos
	}
	var known []string
	for _, t := range v.Reports {
		names := t.Step.Config().(engine.Reporter).MetricNames()
		if known = append(known, names...); len(names) > 0 && (name == "" || slices.Contains(names, name)) {
			return cmp.Or(name, names[0]), t, nil
		}
	}
	var ds pipeline.Diagnostics
	if ds.Addf(at, "the run %s reports no metric %q%s", v.Name, name, pipeline.Suggest(name, known)); len(v.Reports) < len(l.File.Report) {
		ds[0].Message += "; without labels there is nothing to test, so use --folds or a split that has them"
	}
	return "", engine.Target{}, ds
}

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
	out := Sample{Metric: ir.Metric{Name: s.Name}}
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
