// Package report writes one self-contained HTML page about a pipeline's runs.
package report

import (
	"bytes"
	"crypto/sha256"
	"embed"
	"encoding/base64"
	"fmt"
	"html/template"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"colieeflow/engine"
	"colieeflow/engine/pipeline"
	"colieeflow/experiment"
)

//go:embed page.html page.css page.js
var assets embed.FS

// A Page holds all that the report shows.
type Page struct {
	Title, Evaluated string
	Runs             []*run
	// Tables holds the runs against the first, and then each grid.
	Tables []effects
	Graph  drawing
	Origin origin
	// Errors holds the steps that failed.
	Errors []error
}

// A run is the part of the page about one run.
type run struct {
	Name    string
	Metrics []metricRow
	Curves  *curves
	Funnel  []loss
	Queries []query
}

type metricRow struct{ Name, Value, Interval string }

// origin is what produced the results.
type origin struct {
	Version, Program string
	Sets             []string
	Files, Models    [][2]string
	Settings         [][3]string
}

// Build runs the variants and gathers what the page shows. The tables of grids
// are added with AddTable.
func Build(lab *experiment.Lab, variants []pipeline.Variant, version string) (*Page, *engine.Result, error) {
	req := lab.Request
	req.Variants = variants
	plan, err := lab.Plan(req)
	if err != nil {
		return nil, nil, err
	}
	result, err := lab.Execute(plan)
	if err != nil {
		return nil, nil, err
	}
	p := &Page{Title: filepath.Base(lab.File.Source.Name), Graph: drawGraph(result), Errors: result.Errors()}
	if len(p.Errors) > 0 {
		return p, result, nil
	}
	for i, v := range plan.Variants {
		r, err := describeRun(lab, variants[i], result, v)
		if err != nil {
			return nil, nil, err
		}
		p.Runs = append(p.Runs, r)
	}
	if metric, _, err := lab.Tested(plan.Variants[0], ""); err == nil && len(variants) > 1 {
		table := experiment.TableOf(plan.Variants, metric)
		if err := table.Measure(result); err != nil {
			return nil, nil, err
		}
		p.AddTable("Runs against "+variants[0].Name, table)
	}
	p.Origin, err = findOrigin(lab, result, version)
	return p, result, err
}

func describeRun(lab *experiment.Lab, variant pipeline.Variant, result *engine.Result, v *engine.Variant) (*run, error) {
	scores, err := experiment.ReadScores(result, v)
	if err != nil {
		return nil, err
	}
	r := &run{Name: v.Name}
	for _, s := range scores {
		row := metricRow{Name: s.Name, Value: s.Format()}
		if len(s.Den) > 0 {
			// A share needs three places; a mean count, such as of candidates, needs none.
			ci, places := s.Interval(), 3
			if ci[1] > 10 {
				places = 0
			}
			row.Interval = fmt.Sprintf("%.*f to %.*f", places, ci[0], places, ci[1])
		}
		r.Metrics = append(r.Metrics, row)
	}
	st, err := inspect(lab, variant, v, result.Plan.Split)
	if err != nil {
		return nil, err
	}
	metric, _, _ := lab.Tested(v, "") // without labels, queries have no score
	tested, _ := scores.Find(metric)
	r.Curves, r.Funnel = st.curves(), st.funnel()
	r.Queries, err = st.queries(result.Context(), tested)
	return r, err
}

// AddTable adds a measured table, with a plot of its effects.
func (p *Page) AddTable(title string, t *experiment.Table) {
	p.Tables = append(p.Tables, plotEffects(title, t))
}

func findOrigin(lab *experiment.Lab, result *engine.Result, version string) (o origin, err error) {
	ctx := result.Context()
	if o.Program, err = engine.Program(ctx); err != nil {
		return o, err
	}
	o.Version = version
	for _, set := range lab.Sets {
		o.Sets = append(o.Sets, set.Key.Text)
	}
	paths, models := map[string]bool{}, map[string]string{}
	for _, v := range result.Plan.Variants {
		for _, n := range v.Graph() {
			for _, path := range n.Paths {
				paths[path] = true
			}
		}
	}
	// A report gets passed around, so paths are shown by their last elements.
	shorten := func(text string) string {
		for _, path := range slices.Backward(slices.Sorted(maps.Keys(paths))) {
			text = strings.ReplaceAll(text, path, tail(path))
		}
		return text
	}
	for _, path := range slices.Sorted(maps.Keys(paths)) {
		digest, err := engine.HashPath(ctx, path)
		if err != nil {
			return o, err
		}
		o.Files = append(o.Files, [2]string{tail(path), digest})
	}
	for _, s := range result.Plan.Steps {
		if row := [3]string{s.Node, s.Kind.Name, shorten(joinLines(s.Settings))}; !s.Added() && !slices.Contains(o.Settings, row) {
			o.Settings = append(o.Settings, row)
		}
		for _, m := range s.Models {
			// The identity holds all that decides a model's answers, and no secret.
			identity, err := m.Role.Identity(ctx)
			if err != nil {
				return o, err
			}
			models[joinLines(identity)+"\x00"+m.Name] = m.Name
		}
	}
	for key, role := range models {
		o.Models = append(o.Models, [2]string{role, key[:strings.LastIndexByte(key, 0)]})
	}
	slices.SortFunc(o.Models, func(a, b [2]string) int { return slices.Compare(a[:], b[:]) })
	return o, nil
}

func tail(path string) string {
	parts := strings.Split(filepath.ToSlash(path), "/")
	return strings.Join(parts[max(0, len(parts)-3):], "/")
}

func joinLines(lines []engine.Line) string {
	parts := make([]string, len(lines))
	for i, line := range lines {
		parts[i] = line.Name + ": " + line.Value
	}
	return strings.Join(parts, ", ")
}

// HTML renders the page. Its policy lets only our own script run, and nothing load.
func (p *Page) HTML() ([]byte, error) {
	page, err := template.ParseFS(assets, "page.html")
	if err != nil {
		return nil, err
	}
	style, _ := assets.ReadFile("page.css") // both are embedded
	script, _ := assets.ReadFile("page.js")
	sum := sha256.Sum256(script)
	queries := make([][]query, len(p.Runs))
	for i, r := range p.Runs {
		queries[i] = r.Queries
	}
	var out bytes.Buffer
	err = page.Execute(&out, map[string]any{
		"Page": p, "Queries": queries, "Style": template.CSS(style), "Script": template.JS(script),
		"Policy": "default-src 'none'; style-src 'unsafe-inline'; script-src 'sha256-" + base64.StdEncoding.EncodeToString(sum[:]) + "'",
	})
	return out.Bytes(), err
}
