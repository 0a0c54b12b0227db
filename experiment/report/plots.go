package report

import (
	"fmt"
	"math"
	"strings"

	"colieeflow/experiment"
)

// The plots are laid out here and drawn by the template, which escapes their text.

type tick struct {
	At    float64
	Label string
}

// curves is a plot of recall against depth, with its table.
type curves struct {
	X, Y   []tick
	Series []series
}

type series struct {
	Name, Colour, Dash, Points string
	Recalls                    []float64
}

// palette can be told apart with the common kinds of colour blindness.
var palette = []string{"#0072b2", "#e69f00", "#009e73", "#cc79a7", "#56b4e9", "#d55e00"}

// The plotting area of the curves, within a view of 480 by 280.
const left, right, top, bottom = 40, 465, 10, 240

func plotCurves(names []string, recalls [][]float64) *curves {
	c := &curves{}
	for _, k := range depths {
		c.X = append(c.X, tick{left + (right-left)*math.Log(float64(k))/math.Log(float64(depths[len(depths)-1])), fmt.Sprint(k)})
	}
	y := func(recall float64) float64 { return bottom - (bottom-top)*recall }
	for i := range 6 {
		c.Y = append(c.Y, tick{y(float64(i) / 5), fmt.Sprintf("%.1f", float64(i)/5)})
	}
	for i, name := range names {
		// Colours count back from the last stage, which is the one that matters most.
		age := len(names) - 1 - i
		var points strings.Builder
		for j, recall := range recalls[i] {
			fmt.Fprintf(&points, "%.1f,%.1f ", c.X[j].At, y(recall))
		}
		c.Series = append(c.Series, series{name, palette[age%len(palette)], []string{"none", "6 4", "2 3"}[age/len(palette)%3], points.String(), recalls[i]})
	}
	return c
}

// effects is a table of differences with a bar for each interval. Positions are percentages.
type effects struct {
	Title, Metric string
	Sheet         experiment.Sheet
	Bars          []bar
	Zero          float64
}

type bar struct {
	Name, Delta, Remark string
	Low, Width, At      float64
	Drawn, Significant  bool
}

func plotEffects(title string, t *experiment.Table) effects {
	e := effects{Title: title, Metric: t.Metric, Sheet: t.Sheet(false)}
	low, high := -0.01, 0.01
	for _, row := range t.Rows {
		if row.Effect != nil {
			low, high = min(low, row.Effect.CI[0], row.Effect.Delta), max(high, row.Effect.CI[1], row.Effect.Delta)
		}
	}
	x := func(delta float64) float64 { return 2 + 96*(delta-low)/(high-low) }
	e.Zero = x(0)
	for _, row := range t.Rows[1:] {
		b := bar{Name: row.Name, Remark: row.Remark()}
		if f := row.Effect; f != nil {
			b.Drawn, b.Significant, b.Delta = true, f.P < 0.05, fmt.Sprintf("%+.4f", f.Delta)
			b.Low, b.Width, b.At = x(f.CI[0]), x(f.CI[1])-x(f.CI[0]), x(f.Delta)
		}
		e.Bars = append(e.Bars, b)
	}
	return e
}
