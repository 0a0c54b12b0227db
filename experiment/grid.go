package experiment

import (
	"cmp"
	"slices"

	"colieeflow/engine"
	"colieeflow/engine/pipeline"
)

// A Design is a grid that has been planned, and its table, not yet measured.
type Design struct {
	Table
	Plan *engine.Plan
	Grid *pipeline.Grid
}

// Design plans a grid. base, if not "", replaces its base run.
func (l *Lab) Design(name, base string) (*Design, error) {
	var ds pipeline.Diagnostics
	g := l.File.Grid(name, &ds)
	if g == nil {
		return nil, ds.Err()
	}
	g.Base = cmp.Or(base, g.Base)
	return l.design(g)
}

// Apply plans the base and one cell of a grid, with the lab's own split.
func (l *Lab) Apply(g *pipeline.Grid, cell string) (*Design, error) {
	one := *g
	one.Cells = slices.DeleteFunc(slices.Clone(g.Cells), func(c pipeline.Cell) bool { return c.Name != cell })
	return l.design(&one)
}

func (l *Lab) design(g *pipeline.Grid) (*Design, error) {
	var ds pipeline.Diagnostics
	base := l.File.Run(g.Base, &ds)
	l.checkAxes(g, base.Name, &ds)
	cells := append([]pipeline.Cell{{Name: base.Name}}, g.Cells...)
	var variants []pipeline.Variant
	for _, cell := range cells {
		variants = append(variants, l.seeded(pipeline.Variant{Name: cell.Name, Overrides: base.Overrides}, cell, g.Seeds)...)
	}
	if err := ds.Err(); err != nil {
		return nil, err
	}
	plan, err := l.Plan(l.request(variants...))
	if err != nil {
		return nil, err
	}
	d := &Design{Plan: plan, Grid: g}
	repeats := max(len(g.Seeds), 1)
	for i, cell := range cells {
		row := &Row{Name: cell.Name, Change: cell.Change(), Variants: plan.Variants[i*repeats : (i+1)*repeats]}
		switch same := i > 0 && samePlan(d.Rows[0].Variants, row.Variants); {
		case same && !g.Crossed:
			ds.Addf(cell.Pos, "the cell %s changes nothing that the run %s needs", cell.Name, base.Name)
		case same && d.Rows[0].Name == base.Name:
			d.Rows[0] = row
		default:
			d.Rows = append(d.Rows, row)
		}
	}
	seeded := func(r *Row) bool { return !samePlan(r.Variants[:1], r.Variants[1:2]) }
	if repeats > 1 && !slices.ContainsFunc(d.Rows, seeded) {
		ds.Addf(g.Seeds[1].Pos, "the seeds change nothing: they must differ, and a node that the run needs must have a `seed`")
	}
	l.checkMasked(g, plan, &ds)
	return d, ds.Err()
}

// checkMasked refuses --set flags that cut an axis off from the graph, as one on
// the only field that reads a varied param does. An `each` cell would be found idle.
func (l *Lab) checkMasked(g *pipeline.Grid, plan *engine.Plan, ds *pipeline.Diagnostics) {
	if len(l.Sets) == 0 || !g.Crossed {
		return
	}
	checked := map[string]bool{}
	for _, cell := range g.Cells {
		for _, o := range cell.Overrides {
			name, _ := o.Target()
			if !checked[name] && !slices.ContainsFunc(plan.Variants, func(v *engine.Variant) bool { return v.Reads(name) }) {
				ds.Addf(o.Key.Pos, "the grid %s varies %s, which with these --set flags no cell needs", g.Name, name)
			}
			checked[name] = true
		}
	}
}

// checkAxes refuses a --set that would undo what the cells vary.
func (l *Lab) checkAxes(g *pipeline.Grid, base string, ds *pipeline.Diagnostics) {
	checkSeed := func(o pipeline.Override) {
		if _, field := o.Target(); field == "seed" && len(g.Seeds) > 0 {
			ds.Addf(o.Key.Pos, "`seeds` would override %s", o.Key.Text)
		}
	}
	for _, set := range l.Sets {
		checkSeed(set)
	}
	for _, cell := range g.Cells {
		if cell.Name == base {
			ds.Addf(cell.Pos, "the cell %s has the name of the base run", base)
		}
		for _, o := range cell.Overrides {
			name, field := o.Target()
			for _, set := range l.Sets {
				setName, setField := set.Target()
				if setName == name && (setField == "" || setField == field || field == "" && o.Value.Get(setField) != nil) {
					ds.Addf(set.Key.Pos, "the grid %s varies %s, and this would override it in every cell", g.Name, o.Key.Text)
				}
			}
			checkSeed(o)
		}
	}
}

// seeded returns a cell's variant, or one for each seed, in which every node that
// has a `seed` gets that one.
func (l *Lab) seeded(base pipeline.Variant, cell pipeline.Cell, seeds []*pipeline.Value) []pipeline.Variant {
	v := base.With(cell.Overrides...).With(l.Sets...)
	if len(seeds) == 0 {
		return []pipeline.Variant{v}
	}
	r := pipeline.Resolver{Scope: l.File.Apply(v, new(pipeline.Diagnostics))} // planning reports the faults
	var keys []string
	for _, node := range l.File.Order {
		use := r.Scope.Lookup(node).Get("use")
		if use != nil {
			use = r.Resolve(use)
		}
		if use != nil && slices.ContainsFunc(l.Kinds, func(k engine.Kind) bool {
			return k.Name == use.Text && slices.ContainsFunc(k.Fields, func(f engine.Field) bool { return f.Name == "seed" })
		}) {
			keys = append(keys, node+".seed")
		}
	}
	variants := make([]pipeline.Variant, len(seeds))
	for i, seed := range seeds {
		sets := make([]pipeline.Override, len(keys))
		for j, key := range keys {
			sets[j] = pipeline.Set(key, seed)
		}
		variants[i] = v.With(sets...)
		variants[i].Name += ",seed=" + seed.String()
	}
	return variants
}

// samePlan reports whether each variant of a has the same steps as its fellow in b.
func samePlan(a, b []*engine.Variant) bool {
	return slices.EqualFunc(a, b, func(a, b *engine.Variant) bool { return slices.Equal(a.Targets(), b.Targets()) })
}
