package report

import (
	"cmp"
	"fmt"
	"slices"

	"colieeflow/engine"
)

// A drawing is the graph of steps, in rows by depth.
type drawing struct {
	Width, Height int
	Boxes         []*box
	Edges         []string
	Summary       string
}

// A box is a step, or the same node's steps in all folds.
type box struct {
	X, Y              int
	Name, Kind, State string
	Seconds           float64
	// Bar is as wide as the box for the slowest one.
	Bar float64

	depth  int
	inputs []*box
}

const boxWidth, boxHeight, columnPitch, rowPitch = 150, 46, 158, 78

func drawGraph(result *engine.Result) drawing {
	var d drawing
	boxes, folded := map[*engine.Step]*box{}, map[[3]string]*box{}
	var rows [][]*box
	ran, seconds, slowest := 0, 0.0, 1e-9
	for _, s := range result.Plan.Steps {
		if s.Added() {
			boxes[s] = boxes[s.Inputs[0].Step]
			continue
		}
		key := [3]string{s.Node, s.Split, s.Variant}
		b := folded[key]
		if b == nil {
			b = &box{Name: engine.Place{Node: s.Node, Split: s.Split}.String(), Kind: s.Kind.Name, State: "cached"}
			for _, in := range s.Inputs {
				if from := boxes[in.Step]; !slices.Contains(b.inputs, from) {
					b.inputs, b.depth = append(b.inputs, from), max(b.depth, from.depth+1)
				}
			}
			if b.depth == len(rows) {
				rows = append(rows, nil)
			}
			folded[key], rows[b.depth], d.Boxes = b, append(rows[b.depth], b), append(d.Boxes, b)
		}
		o := result.Outcome(s)
		if boxes[s] = b; !o.Cached {
			b.State, ran = "ran", ran+1
		}
		b.Seconds, seconds = b.Seconds+o.Seconds+o.Saved, seconds+o.Seconds+o.Saved
		slowest = max(slowest, b.Seconds)
	}
	d.place(rows)
	for _, b := range d.Boxes {
		b.Bar = boxWidth * b.Seconds / slowest
		for _, from := range b.inputs {
			x0, y0, x1 := from.X+boxWidth/2, from.Y+boxHeight, b.X+boxWidth/2
			d.Edges = append(d.Edges, fmt.Sprintf("M%d %dC%d %d %d %d %d %d", x0, y0, x0, y0+30, x1, b.Y-30, x1, b.Y))
		}
	}
	d.Summary = fmt.Sprintf("%d steps ran for this report, and the rest were cached. Their own work takes %.2f s in all.", ran, seconds)
	return d
}

// place orders each row by where its inputs lie, wraps it if it is long, and centres it.
func (d *drawing) place(rows [][]*box) {
	const most = 8
	for _, row := range rows {
		d.Width = max(d.Width, min(len(row), most)*columnPitch)
	}
	centre := func(b *box) (x float64) {
		for _, from := range b.inputs {
			x += float64(from.X) / float64(len(b.inputs))
		}
		return x
	}
	for _, row := range rows {
		slices.SortStableFunc(row, func(a, b *box) int { return cmp.Compare(centre(a), centre(b)) })
		lines := (len(row) + most - 1) / most
		columns := (len(row) + lines - 1) / lines
		for i, b := range row {
			b.X, b.Y = (d.Width-columns*columnPitch)/2+i/lines*columnPitch+4, d.Height+i%lines*(boxHeight+6)+4
		}
		d.Height += (lines-1)*(boxHeight+6) + rowPitch
	}
}
