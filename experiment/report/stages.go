package report

import (
	"errors"
	"reflect"
	"slices"
	"strings"

	"colieeflow/engine"
	"colieeflow/engine/pipeline"
	"colieeflow/experiment"
	"colieeflow/nodes/ir"
)

// A stage is a node of the evaluated split, with its value.
type stage struct {
	name string
	engine.Resolved
	value any
}

// stages holds one run's nodes that the page draws on, each after its inputs.
type stages struct {
	all    []stage
	labels ir.Labels
	// selected is what a retrieval run submits, and ranked the ranking that it was cut from.
	selected, ranked *ir.Ranking
}

var shownTypes = []reflect.Type{
	reflect.TypeFor[ir.Ranking](), reflect.TypeFor[ir.Pool](), reflect.TypeFor[ir.Prompts](),
	reflect.TypeFor[ir.Replies](), reflect.TypeFor[ir.Answers](), reflect.TypeFor[ir.Judgments](),
}

const queriesNode = "queries"

func (s stage) loaded() bool { return strings.HasPrefix(s.Kind.Name, "load.") }

// cuts reports whether the stage only drops documents from its input ranking.
func (s stage) cuts() bool {
	return strings.HasPrefix(s.Kind.Name, "cutoff.") || s.Kind.Name == "llm.accepted"
}

// inspect reads the stages' values. Under --folds they are pooled over the folds.
func inspect(lab *experiment.Lab, variant pipeline.Variant, v *engine.Variant, split string) (*stages, error) {
	graph, st := v.Graph(), &stages{}
	req := lab.Request
	req.Variants, req.OnlyInspect = []pipeline.Variant{variant}, true
	seen := map[engine.Place]bool{}
	var visit func(engine.Place)
	visit = func(at engine.Place) {
		n, needed := graph[at]
		if !needed || seen[at] || at.Split != split {
			return
		}
		seen[at] = true
		for _, f := range n.Kind.Fields {
			for _, in := range n.Inputs[f.Name] {
				visit(in)
			}
		}
		if s := (stage{name: at.Node, Resolved: n}); s.loaded() || at.Node == queriesNode || slices.Contains(shownTypes, n.Kind.Output) {
			st.all, req.Inspect = append(st.all, s), append(req.Inspect, at.Node)
		}
	}
	for _, t := range v.Targets() {
		visit(t.Place(split))
	}
	plan, err := lab.Plan(req)
	if err != nil {
		return nil, err
	}
	result, err := lab.Execute(plan)
	if err != nil {
		return nil, err
	}
	if err := errors.Join(result.Errors()...); err != nil {
		return nil, err
	}
	for i, t := range plan.Variants[0].Inspected {
		if st.all[i].value, err = result.Value(t.Step); err != nil {
			return nil, err
		}
		if labels, ok := st.all[i].value.(ir.Labels); ok {
			st.labels = labels
		}
	}
	st.findSelection(graph[v.Outputs[0].Place(split)])
	return st, nil
}

func (st *stages) find(name string) stage {
	if i := slices.IndexFunc(st.all, func(s stage) bool { return s.name == name }); i >= 0 {
		return st.all[i]
	}
	return stage{}
}

// findSelection starts from the ranking that the submission is written from.
func (st *stages) findSelection(submission engine.Resolved) {
	for _, at := range slices.Concat(submission.Inputs["selected"], submission.Inputs["ranking"]) {
		for s := st.find(at.Node); s.Kind != nil; s = st.find(s.Inputs["ranking"][0].Node) {
			ranking, ok := s.value.(ir.Ranking)
			if !ok {
				return
			}
			if st.ranked = &ranking; st.selected == nil {
				st.selected = &ranking
			}
			if !s.cuts() || len(s.Inputs["ranking"]) == 0 {
				return
			}
		}
	}
}

// The fates of a gold document, in the order of the pipeline.
const (
	lostToFilter = iota
	lostToShortlist
	lostToRanking
	lostToCutoff
	returned
)

var fates = [...]loss{
	{Name: "filter", Meaning: "ruled out before retrieval"},
	{Name: "shortlist", Meaning: "not among the ranked candidates"},
	{Name: "ranking", Meaning: "ranked too low even for the true count"},
	{Name: "cutoff", Meaning: "ranked high enough, but cut"},
	{Name: "returned", Meaning: "in the submission"},
}

// A loss is one row of the funnel.
type loss struct {
	Name, Meaning string
	Count         int
	// Share and Left are percentages of all the gold: this row's, and what remains after it.
	Share, Left float64
}

// fatesOf says where each of a query's gold documents was lost.
func (st *stages) fatesOf(gold ir.Gold) []int {
	passed := slices.Repeat([]bool{true}, len(gold.Docs))
	for _, s := range st.all {
		if pool, ok := s.value.(ir.Pool); ok {
			for i, offered := range experiment.Offers(pool, gold) {
				passed[i] = passed[i] && offered
			}
		}
	}
	list, _ := st.ranked.Find(gold.Query)
	chosen := experiment.Offers(*st.selected, gold)
	found := make([]int, len(gold.Docs))
	for i, doc := range gold.Docs {
		switch rank := rankOf(list, doc); {
		case chosen[i]:
			found[i] = returned
		case rank == 0 && !passed[i]:
			found[i] = lostToFilter
		case rank == 0:
			found[i] = lostToShortlist
		case rank > len(gold.Docs):
			found[i] = lostToRanking
		default:
			found[i] = lostToCutoff
		}
	}
	return found
}

// rankOf counts from 1, and is 0 for a document that is not in the list.
func rankOf(list ir.List, doc string) int {
	return 1 + slices.IndexFunc(list.Hits, func(h ir.Hit) bool { return h.ID == doc })
}

// scored returns the labels of the queries that the run answered.
func (st *stages) scored() []ir.Gold {
	if st.selected == nil {
		return nil
	}
	return st.labels.Keep(func(query string) bool { _, ok := st.selected.Find(query); return ok }).Queries
}

func (st *stages) funnel() []loss {
	rows, total := fates, 0
	for _, gold := range st.scored() {
		for _, fate := range st.fatesOf(gold) {
			rows[fate].Count++
			total++
		}
	}
	if total == 0 {
		return nil
	}
	left := 100.0
	for i := range rows {
		rows[i].Share = 100 * float64(rows[i].Count) / float64(total)
		left -= rows[i].Share
		rows[i].Left = max(left, 0)
	}
	return rows[:]
}

// depths are those of the paper's table 1.
var depths = []int{1, 3, 5, 10, 20, 50, 100, 200}

// curves returns the mean recall at each depth, for each stage that ranks.
func (st *stages) curves() *curves {
	var names []string
	var recalls [][]float64
	scored := st.scored()
	for _, s := range st.all {
		ranking, ok := s.value.(ir.Ranking)
		if !ok || s.cuts() {
			continue
		}
		recall := make([]float64, len(depths))
		for _, gold := range scored {
			list, _ := ranking.Find(gold.Query)
			for _, doc := range gold.Docs {
				for i, rank := 0, rankOf(list, doc); i < len(depths) && rank > 0; i++ {
					if rank <= depths[i] {
						recall[i] += 1 / float64(len(gold.Docs)*len(scored))
					}
				}
			}
		}
		// A ranking of something else, such as training examples, finds no gold.
		if slices.Max(recall) > 0 {
			names, recalls = append(names, s.name), append(recalls, recall)
		}
	}
	if names == nil {
		return nil
	}
	return plotCurves(names, recalls)
}
