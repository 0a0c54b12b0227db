package experiment

import (
	"cmp"
	"reflect"
	"slices"
	"strings"

	"colieeflow/engine"
	"colieeflow/engine/pipeline"
	"colieeflow/nodes/ir"
)

// A Finding is one fact about the data.
type Finding struct {
	// Check is duplicates, overlap, undated, labels, filter or seen.
	Check string `json:"check"`
	Node  string `json:"node"`
	Split string `json:"split"`
	// Count is how many of Total the finding is about.
	Count    int      `json:"count"`
	Total    int      `json:"total"`
	Message  string   `json:"message"`
	Examples []string `json:"examples,omitempty"`
}

// An Audit holds what could distort a run's scores.
type Audit struct {
	Findings []Finding
	// Seen and Unseen hold the run's metrics over the evaluated queries whose text
	// is, and is not, that of a training query. They are nil if none is seen.
	Seen, Unseen Scores
	// Errors holds the steps that failed.
	Errors []error
}

// An auditor holds the values of a run's loaders and filters, for every split.
type auditor struct {
	Audit
	graph  map[engine.Place]engine.Resolved
	places []engine.Place
	values map[engine.Place]any
}

const trainSplit, queriesNode = "train", "queries"

var labelTypes = []reflect.Type{reflect.TypeFor[ir.Labels](), reflect.TypeFor[ir.Answers](), reflect.TypeFor[ir.Outcomes]()}

// Audit examines the data that a run reads.
func (l *Lab) Audit(v pipeline.Variant) (*Audit, error) {
	// The reports lead to the labels, which the evaluated split may lack.
	req := l.request(v)
	req.WithoutModels, req.Optional = true, true
	if slices.Contains(l.File.Splits(), trainSplit) {
		for _, name := range l.File.Report {
			node, _, _ := strings.Cut(name.Text, "@")
			req.Inspect = append(req.Inspect, node+"@"+trainSplit)
		}
	}
	outline, err := engine.NewPlan(l.File, l.Kinds, req)
	if err != nil {
		return nil, err
	}
	req = engine.Request{Variants: []pipeline.Variant{v}, Split: outline.Split, OnlyInspect: true, Optional: true}
	for place, n := range outline.Variants[0].Graph() {
		loader := strings.HasPrefix(n.Kind.Name, "load.")
		switch {
		case isFilter(n) || place.Node == queriesNode || loader && slices.Contains(labelTypes, n.Kind.Output):
			for _, split := range splitsOf(l.File) {
				req.Inspect = append(req.Inspect, engine.Place{Node: place.Node, Split: split}.String())
			}
		case loader: // which may make no sense in a split that does not need it
			req.Inspect = append(req.Inspect, place.String())
		}
	}
	a := &auditor{}
	if err := a.load(l, req); err != nil || len(a.Errors) > 0 {
		return &a.Audit, err
	}
	a.texts()
	a.labels()
	a.filters()
	if seen := a.seenQueries(outline.Split); len(seen) > 0 {
		err = a.score(l, v, seen)
	}
	return &a.Audit, err
}

func splitsOf(file *pipeline.File) []string {
	if splits := file.Splits(); len(splits) > 0 {
		return splits
	}
	return []string{""}
}

// isFilter reports whether a node rules candidates out.
func isFilter(n engine.Resolved) bool {
	return n.Kind.Output == reflect.TypeFor[ir.Pool]() || n.Kind.Output == reflect.TypeFor[ir.Docs]() && strings.HasPrefix(n.Kind.Name, "filter.")
}

// load computes the nodes to inspect, and then the inputs of the filters among them.
func (a *auditor) load(l *Lab, req engine.Request) error {
	slices.Sort(req.Inspect)
	plan, err := engine.NewPlan(l.File, l.Kinds, req)
	if err != nil {
		return err
	}
	a.graph = plan.Variants[0].Graph()
	for _, n := range a.graph {
		if from, ok := narrowed(n); ok && isFilter(n) {
			req.Inspect = append(req.Inspect, from.String())
		}
	}
	if plan, err = l.Plan(req); err != nil {
		return err
	}
	result, err := l.Execute(plan)
	if err != nil {
		return err
	}
	if a.Errors = result.Errors(); len(a.Errors) > 0 {
		return nil
	}
	a.values = map[engine.Place]any{}
	for _, t := range plan.Variants[0].Inspected {
		place := t.Place(plan.Split)
		if a.values[place], err = result.Value(t.Step); err != nil {
			return err
		}
		a.places = append(a.places, place)
	}
	slices.SortFunc(a.places, func(p, q engine.Place) int { return cmp.Or(cmp.Compare(q.Split, p.Split), cmp.Compare(p.Node, q.Node)) })
	return nil
}

// narrowed returns the input that a filter takes candidates from.
func narrowed(n engine.Resolved) (engine.Place, bool) {
	for _, field := range []string{"pool", "docs"} {
		if from := n.Inputs[field]; len(from) == 1 {
			return from[0], true
		}
	}
	return engine.Place{}, false
}

// score runs the variant, and divides its metrics between seen and unseen queries.
func (a *auditor) score(l *Lab, v pipeline.Variant, seen []string) error {
	plan, err := l.Plan(l.request(v))
	if err != nil || len(plan.Variants[0].Reports) == 0 {
		return err
	}
	result, err := l.Execute(plan)
	if err != nil {
		return err
	}
	a.Errors = result.Errors()
	scores, err := ReadScores(result, plan.Variants[0])
	slices.Sort(seen)
	for _, s := range scores {
		for dst, want := range map[*Scores]bool{&a.Seen: true, &a.Unseen: false} {
			part := s.Only(func(query string) bool {
				_, found := slices.BinarySearch(seen, query)
				return found == want
			})
			if len(part.Queries) > 0 {
				*dst = append(*dst, part)
			}
		}
	}
	return err
}
