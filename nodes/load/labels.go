package load

import (
	"context"
	"maps"
	"regexp"
	"slices"
	"strings"

	"colieeflow/engine"
	"colieeflow/nodes/internal/textfile"
	"colieeflow/nodes/ir"
)

// Labels reads the gold labels of Task 1 or Task 2: a JSON object that gives
// each query a list of ids, or one string of ids with commas between them. Ids
// may end in .txt.
type Labels struct {
	// Docs holds Task 1's cases. With it, a query or a cited case that is not
	// among them is an error.
	Docs *ir.Docs `in:"docs,optional"`

	// File is the JSON file.
	File engine.Path `param:"file,required,labels,text"`
}

// A Mention is an id, with the line of the file that names it.
type Mention struct {
	ID   string
	Line int
}

// A labelEntry is one key of a labels file, with the ids that it lists.
type labelEntry struct {
	query Mention
	docs  []Mention
}

// Run implements engine.Node.
func (n Labels) Run(ctx context.Context) (ir.Labels, error) {
	path := string(n.File)
	entries, err := readLabelEntries(ctx, path)
	if err != nil {
		return ir.Labels{}, err
	}
	for _, e := range entries {
		for _, m := range append([]Mention{e.query}, e.docs...) {
			if n.Docs != nil && n.Docs.Pieces(m.ID) == nil {
				return ir.Labels{}, unknownCase(path, m, *n.Docs)
			}
		}
	}
	return labelsOf(entries), nil
}

func unknownCase(path string, m Mention, docs ir.Docs) error {
	for _, d := range docs.Items {
		if strings.EqualFold(strings.TrimLeft(d.ID, "0"), strings.TrimLeft(m.ID, "0")) {
			return engine.BadInput(path, m.Line, "unknown case %q: did you mean %q? Leading zeros and letter case count", m.ID, d.ID)
		}
	}
	return engine.BadInput(path, m.Line, "unknown case %q: it is not among the %d cases that were loaded", m.ID, len(docs.Items))
}

func readLabelEntries(ctx context.Context, path string) ([]labelEntry, error) {
	text, err := textfile.Read(ctx, path)
	if err != nil {
		return nil, err
	}
	entries, err := parseLabelEntries(path, text)
	var empty []string
	for _, e := range entries {
		if len(e.docs) == 0 {
			empty = append(empty, e.query.ID)
		}
	}
	if len(empty) > 0 {
		engine.Notef(ctx, "these queries list nothing, so whatever they return is wrong: %s", textfile.Some(empty))
	}
	return entries, err
}

func parseLabelEntries(path, text string) ([]labelEntry, error) {
	if !startsWith(text, "{") {
		return nil, engine.BadInput(path, 0, `labels must be a JSON object, such as {"000101.txt": ["000202.txt"]}, and the file starts with %.20q`, strings.TrimSpace(text))
	}
	items, err := textfile.Items(path, 1, text)
	if err != nil {
		return nil, err
	}
	entries, seen, links := make([]labelEntry, len(items)), map[string]int{}, 0
	for i, item := range items {
		e := &entries[i]
		if e.query = (Mention{textfile.ID(item.Key), item.Line}); e.query.ID == "" {
			return nil, engine.BadInput(path, item.Line, "a query's id is empty")
		}
		if first, ok := seen[e.query.ID]; ok {
			return nil, engine.BadInput(path, item.Line, "query %s is already listed on line %d: join the two lists", e.query.ID, first)
		}
		seen[e.query.ID] = item.Line
		values := []textfile.Item{item}
		if startsWith(item.Value, "[") {
			if values, err = textfile.Items(path, item.Line, item.Value); err != nil {
				return nil, err
			}
		}
		if e.docs, err = mentionsIn(path, values); err != nil {
			return nil, err
		}
		links += len(e.docs)
	}
	if links == 0 {
		return nil, engine.BadInput(path, 0, "the file holds no labels: every list is empty, as in a file of test queries")
	}
	return entries, nil
}

var joinedNames = regexp.MustCompile(`(?i)\.txt[\s;|、，]`)

// mentionsIn returns the ids in JSON strings, each of which may hold several.
func mentionsIn(path string, values []textfile.Item) ([]Mention, error) {
	var all []Mention
	for _, value := range values {
		var list string
		if err := textfile.JSON(path, value.Line, value.Value, &list); err != nil {
			return nil, err
		}
		for name := range strings.SplitSeq(list, ",") {
			id := textfile.ID(name)
			if joinedNames.MatchString(id) {
				return nil, engine.BadInput(path, value.Line, "%.60q looks like several files: put commas between them", strings.TrimSpace(name))
			}
			if id != "" {
				all = append(all, Mention{id, value.Line})
			}
		}
	}
	return all, nil
}

func labelsOf(entries []labelEntry) ir.Labels {
	grades := map[string]map[string]int{}
	for _, e := range entries {
		grades[e.query.ID] = map[string]int{}
		for _, m := range e.docs {
			grades[e.query.ID][m.ID] = 1
		}
	}
	return gradedLabels(grades)
}

// gradedLabels keeps every query, with its documents whose grade is above 0.
func gradedLabels(grades map[string]map[string]int) ir.Labels {
	var labels ir.Labels
	for _, query := range slices.Sorted(maps.Keys(grades)) {
		gold, graded := ir.Gold{Query: query, Docs: []string{}}, false
		for _, doc := range slices.Sorted(maps.Keys(grades[query])) {
			if grade := grades[query][doc]; grade > 0 {
				gold.Docs, gold.Grades, graded = append(gold.Docs, doc), append(gold.Grades, grade), graded || grade > 1
			}
		}
		if !graded {
			gold.Grades = nil
		}
		labels.Queries = append(labels.Queries, gold)
	}
	return labels
}
