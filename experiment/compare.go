package experiment

import (
	"slices"

	"colieeflow/engine"
	"colieeflow/engine/pipeline"
)

// A Comparison sets run B against run A.
type Comparison struct {
	Factors []*Factor
	// Table is nil when the runs cannot be scored, for want of models or labels.
	Table *Table
	// Unscored says why.
	Unscored string
	Result   *engine.Result
	// Remainder is the part of B's difference that the factors, each alone, do not
	// add up to. It is nil unless they were isolated.
	Remainder *float64
}

// Confounded reports whether the runs differ in more than one thing.
func (c *Comparison) Confounded() bool { return len(c.Factors) > 1 }

// Compare finds what differs between two runs, and runs them if it can. With
// isolate it also runs A with each factor changed alone.
func (l *Lab) Compare(a, b pipeline.Variant, isolate bool) (*Comparison, error) {
	req := l.request(a, b)
	req.WithoutModels = true
	outline, err := engine.NewPlan(l.File, l.Kinds, req)
	if err != nil {
		return nil, err
	}
	first, second := outline.Variants[0], outline.Variants[1]
	sideA := side{l.File.Apply(a, new(pipeline.Diagnostics)), first.Graph()}
	sideB := side{l.File.Apply(b, new(pipeline.Diagnostics)), second.Graph()}
	metric, tested, err := l.Tested(first, "")
	if err == nil {
		_, _, err = l.Tested(second, metric)
	}
	c, roots := &Comparison{}, []engine.Target{tested}
	switch unlabelled := min(len(first.Reports), len(second.Reports)) < len(l.File.Report) || len(l.File.Report) == 0; {
	case err != nil && (isolate || !unlabelled):
		return nil, err
	case err != nil:
		roots, c.Unscored = first.Outputs, "there are no labels or no metrics"
	case !isolate && !l.File.HasModels() && !l.plans(a, b):
		c.Unscored = "they need --models"
	}
	c.Factors = findFactors(sideA, sideB, roots, outline.Split)
	if c.Unscored != "" {
		return c, nil
	}
	variants := []pipeline.Variant{a, b}
	var isolated []*Factor
	if isolate && c.Confounded() {
		start := a.With(onlyIn(sideB, sideA)...)
		for _, f := range c.Factors {
			alone := start.With(f.overrides...)
			if alone.Name = "only " + f.Name; f.tangled || !l.plans(alone) {
				f.Fault = "it cannot be changed alone"
				continue
			}
			variants, isolated = append(variants, alone), append(isolated, f)
		}
	}
	if err := c.run(l, variants, metric); err != nil {
		return c, err
	}
	if isolate {
		c.attribute(isolated)
	}
	return c, nil
}

// plans reports whether the variants load.
func (l *Lab) plans(variants ...pipeline.Variant) bool {
	_, err := engine.NewPlan(l.File, l.Kinds, l.request(variants...))
	return err == nil
}

// onlyIn returns overrides that define, as one run has them, the nodes that the
// other does not need.
func onlyIn(s, other side) (overrides []pipeline.Override) {
	needed := map[string]bool{}
	for place := range other.graph {
		needed[place.Node] = true
	}
	for place := range s.graph {
		if !needed[place.Node] {
			needed[place.Node] = true
			overrides = append(overrides, pipeline.Set(place.Node, s.written(place.Node, "")))
		}
	}
	return overrides
}

func (c *Comparison) run(l *Lab, variants []pipeline.Variant, metric string) error {
	plan, err := l.Plan(l.request(variants...))
	if err != nil {
		return err
	}
	if c.Result, err = l.Execute(plan); err != nil {
		return err
	}
	c.Table = TableOf(plan.Variants, metric)
	return c.Table.Measure(c.Result)
}

// TableOf returns a table with a row for each variant, not yet measured.
func TableOf(variants []*engine.Variant, metric string) *Table {
	t := &Table{Metric: metric}
	for v := range slices.Chunk(variants, 1) {
		t.Rows = append(t.Rows, &Row{Name: v[0].Name, Variants: v})
	}
	return t
}

// attribute gives each factor the effect of its row.
func (c *Comparison) attribute(isolated []*Factor) {
	whole, rows := c.Table.Rows[1], c.Table.Rows[2:]
	if len(c.Factors) == 1 {
		c.Factors[0].Effect = whole.Effect
	}
	for i, f := range isolated {
		f.Effect, f.Fault, rows[i].Change = rows[i].Effect, rows[i].Fault, f.A+" -> "+f.B
	}
	if whole.Effect == nil {
		return
	}
	remainder := whole.Effect.Delta
	for _, f := range c.Factors {
		if f.Effect != nil {
			remainder -= f.Delta
		}
	}
	c.Remainder = &remainder
}
