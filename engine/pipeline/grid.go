package pipeline

import (
	"slices"
	"strings"
)

// MaxCells bounds a grid, counting each seed of each cell.
const MaxCells = 10_000

// A Grid is a set of changes to one run.
type Grid struct {
	Pos
	Name string
	// Base is the run that the cells change, and Metric the one to test; either may be "".
	Base, Metric string
	Cells        []Cell
	// Crossed is set for a `cross` design, where one cell may equal the base.
	Crossed bool
	// Seeds holds the values with which each cell is repeated.
	Seeds []*Value
}

// A Cell is one change, or one combination of them.
type Cell struct {
	Pos
	Name      string
	Overrides []Override
}

// Change describes the cell's overrides in one line.
func (c Cell) Change() string {
	parts := make([]string, len(c.Overrides))
	for i, o := range c.Overrides {
		parts[i] = o.Key.Text + ": " + o.Value.String()
	}
	return strings.Join(parts, "; ")
}

// Grid reads a named grid. It returns nil after a fault.
func (f *File) Grid(name string, ds *Diagnostics) *Grid {
	i, faults := f.Grids.index(name), len(*ds)
	if i < 0 {
		ds.Addf(f.Pos, "there is no grid %q%s", name, Suggest(name, f.Grids.Names()))
		return nil
	}
	g := &Grid{Pos: f.Grids.Keys[i].Pos, Name: name}
	v := ds.AsMap(f.Grids.Items[i], "a grid", "base", "each", "cross", "seeds", "metric")
	for key, dst := range map[string]*string{"base": &g.Base, "metric": &g.Metric} {
		if text := v.Get(key); text != nil {
			if *dst = text.Text; text.Shape != Scalar {
				ds.Addf(text.Pos, "%s takes a name, not %s", key, text.Describe())
			} else if key == "base" && !slices.Contains(f.RunNames(), text.Text) {
				ds.Addf(text.Pos, "there is no run %q%s", text.Text, Suggest(text.Text, f.RunNames()))
			}
		}
	}
	g.Seeds = v.Get("seeds").Elements()
	seen := map[string]bool{}
	for _, seed := range g.Seeds {
		if seen[seed.String()] {
			ds.Addf(seed.Pos, "the seed %s is given twice", seed)
		}
		seen[seed.String()] = true
	}
	each, cross := ds.AsMap(v.Get("each"), "each"), ds.AsMap(v.Get("cross"), "cross")
	if g.Crossed = len(cross.Keys) > 0; g.Crossed == (len(each.Keys) > 0) {
		ds.Addf(g.Pos, "the grid %s needs either `each` or `cross`", name)
	}
	g.Cells = ds.namedCells(each, "")
	if g.Crossed {
		g.Cells = ds.crossCells(cross)
	}
	if len(g.Cells)*max(len(g.Seeds), 1) > MaxCells {
		ds.Addf(g.Pos, "the grid %s has more than %d cells, counting each seed", name, MaxCells)
	}
	if len(*ds) > faults {
		return nil
	}
	return g
}

func (ds *Diagnostics) namedCells(m *Value, prefix string) (cells []Cell) {
	for i, key := range m.Keys {
		cells = append(cells, Cell{key.Pos, prefix + key.Text, Overrides(ds.AsMap(m.Items[i], "a cell"))})
	}
	return cells
}

// crossCells multiplies out the axes. An axis is a list of values for its key,
// or a map of named sets of overrides.
func (ds *Diagnostics) crossCells(cross *Value) []Cell {
	cells := []Cell{{Pos: cross.Pos}}
	for i, key := range cross.Keys {
		var axis []Cell
		if values := cross.Items[i]; values.Shape == Map {
			axis = ds.namedCells(values, key.Text+"=")
		} else {
			for _, value := range values.Elements() {
				axis = append(axis, Cell{value.Pos, key.Text + "=" + value.String(), []Override{{key, value}}})
			}
		}
		if len(axis) == 0 {
			ds.Addf(key.Pos, "the axis %s has no values", key.Text)
		}
		seen := map[string]bool{}
		for _, step := range axis {
			if seen[step.Name] {
				ds.Addf(step.Pos, "%s is given twice", step.Name)
			}
			seen[step.Name] = true
		}
		var product []Cell
		for _, cell := range cells {
			for _, step := range axis[:min(len(axis), MaxCells+1-len(product))] {
				name := strings.TrimPrefix(cell.Name+","+step.Name, ",")
				product = append(product, Cell{cell.Pos, name, wholeFirst(slices.Concat(cell.Overrides, step.Overrides))})
			}
		}
		cells = product
	}
	return cells
}

// JoinCells mends a list of runs that was split at commas, which the name of a
// `cross` cell also holds.
func (f *File) JoinCells(pieces []string) (runs []string) {
	isCell := func(name string) bool {
		grid, _, ok := strings.Cut(name, "/")
		return ok && f.Grids.Get(grid) != nil
	}
	for _, piece := range pieces {
		if last := len(runs) - 1; last >= 0 && isCell(runs[last]) && !isCell(piece) && !slices.Contains(f.RunNames(), piece) {
			runs[last] += "," + piece
		} else {
			runs = append(runs, piece)
		}
	}
	return runs
}

// cell returns the run "GRID/CELL", if the pipeline has that grid.
func (f *File) cell(name string, ds *Diagnostics) (Variant, bool) {
	grid, cell, _ := strings.Cut(name, "/")
	if cell == "" || f.Grids.Get(grid) == nil {
		return Variant{}, false
	}
	var names []string
	if g := f.Grid(grid, ds); g != nil {
		for _, c := range g.Cells {
			if names = append(names, c.Name); c.Name == cell {
				return Variant{name, f.Run(g.Base, ds).With(c.Overrides...).Overrides}, true
			}
		}
		ds.Addf(g.Pos, "the grid %s has no cell %q%s", grid, cell, Suggest(cell, names))
	}
	return Variant{Name: name}, true
}
