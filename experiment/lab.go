// Package experiment runs controlled ablations: grids, comparisons with
// significance tests, and an audit of the data.
package experiment

import (
	"cmp"
	"slices"

	"colieeflow/engine"
	"colieeflow/engine/pipeline"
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
