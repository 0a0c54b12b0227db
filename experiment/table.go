package experiment

import (
	"cmp"
	"errors"
	"runtime"
	"slices"

	"golang.org/x/sync/errgroup"

	"colieeflow/engine"
)

// A Table compares systems with a base on one metric.
type Table struct {
	Metric string
	// Rows starts with the base.
	Rows []*Row
}

// A Row is one system: a run or a grid cell, over one or more seeds.
type Row struct {
	Name, Change string
	// Variants has one entry for each seed.
	Variants []*engine.Variant
	Scores   Scores
	// SeedSD is the standard deviation of the tested metric between seeds.
	SeedSD float64
	// Effect is nil for the base, and for a row that failed or cannot be paired.
	Effect *Effect
	// Same names the outputs whose bytes equal the base's.
	Same []string
	// Fault says why the row has no effect.
	Fault string
}

// Unchanged reports whether the row's first output, its submission, equals the base's.
func (r *Row) Unchanged() bool {
	return len(r.Same) > 0 && r.Same[0] == r.Variants[0].Outputs[0].Node
}

// Remark is what a reader must know about the row.
func (r *Row) Remark() string {
	switch {
	case r.Fault != "" || !r.Unchanged():
		return r.Fault
	case len(r.Same) == len(r.Variants[0].Outputs):
		return "output unchanged"
	}
	return r.Same[0] + " unchanged"
}

// Measure fills in the rows from a run of their plan.
func (t *Table) Measure(result *engine.Result) error {
	var group errgroup.Group
	group.SetLimit(runtime.GOMAXPROCS(0))
	base := t.Rows[0]
	if err := base.read(result, t.Metric); err != nil {
		return err
	}
	for _, row := range t.Rows[1:] {
		group.Go(func() error {
			if err := cmp.Or(result.Context().Err(), row.read(result, t.Metric)); err != nil {
				return err
			}
			row.findSame(result, base)
			row.test(base, t.Metric, len(t.Rows)-1)
			return nil
		})
	}
	err := group.Wait()
	var effects []*Effect
	for _, row := range t.Rows {
		if row.Effect != nil {
			effects = append(effects, row.Effect)
		}
	}
	Holm(effects)
	return err
}

func (r *Row) read(result *engine.Result, metric string) error {
	var repeats []Scores
	for _, v := range r.Variants {
		for _, s := range v.Steps() {
			if o := result.Outcome(s); o.Err != nil {
				if r.Fault = "failed at " + s.Name(); errors.Is(o.Err, engine.ErrStopped) {
					r.Fault = "stopped at " + s.Name()
				}
				return nil
			}
		}
		scores, err := ReadScores(result, v)
		if err != nil {
			return err
		}
		repeats = append(repeats, scores)
	}
	for _, first := range repeats[0] {
		var samples []Sample
		for _, scores := range repeats {
			if s, ok := scores.Find(first.Name); ok {
				samples = append(samples, s)
			}
		}
		mean, sd, err := pool(samples)
		if err != nil {
			return err
		}
		if r.Scores = append(r.Scores, mean); first.Name == metric {
			r.SeedSD = sd
		}
	}
	return nil
}

func (r *Row) test(base *Row, metric string, family int) {
	a, hasA := base.Scores.Find(metric)
	b, hasB := r.Scores.Find(metric)
	if !hasB {
		r.Fault = cmp.Or(r.Fault, "no "+metric)
	}
	if !hasA || !hasB {
		return
	}
	if effect, err := Compare(a, b, family); err != nil {
		r.Fault = err.Error()
	} else {
		r.Effect = &effect
	}
}

func (r *Row) findSame(result *engine.Result, base *Row) {
	for place, t := range r.Variants[0].Outputs {
		differs := func(v *engine.Variant) bool {
			theirs := base.Variants[slices.Index(r.Variants, v)].Outputs[place].Step
			a, b := result.Outcome(theirs), result.Outcome(v.Outputs[place].Step)
			return !a.Done() || !b.Done() || a.Digest != b.Digest
		}
		if !slices.ContainsFunc(r.Variants, differs) {
			r.Same = append(r.Same, t.Node)
		}
	}
}

// Best returns the row with the highest value of the tested metric, the earliest
// of equals, or nil if none has one.
func (t *Table) Best() (best *Row) {
	var most float64
	for _, row := range t.Rows {
		if s, ok := row.Scores.Find(t.Metric); ok && (best == nil || s.Value() > most) {
			best, most = row, s.Value()
		}
	}
	return best
}

// Columns returns the metrics that are worth a column: the tested one, and then
// those that are not the same in every row.
func (t *Table) Columns() []string {
	names, first := []string{t.Metric}, map[string]float64{}
	var order []string
	varies := map[string]bool{}
	for _, row := range t.Rows {
		for _, s := range row.Scores {
			if value, ok := first[s.Name]; !ok {
				first[s.Name], order = s.Value(), append(order, s.Name)
				varies[s.Name] = row != t.Rows[0]
			} else if value != s.Value() {
				varies[s.Name] = true
			}
		}
	}
	return append(names, slices.DeleteFunc(order, func(name string) bool { return !varies[name] || name == t.Metric })...)
}
