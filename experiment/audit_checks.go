package experiment

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/cespare/xxhash/v2"

	"colieeflow/engine"
	"colieeflow/nodes/ir"
)

const maxExamples = 5

func (a *auditor) add(check string, at engine.Place, count, total int, examples []string, format string, args ...any) {
	slices.Sort(examples)
	a.Findings = append(a.Findings, Finding{check, at.Node, at.Split, count, total, fmt.Sprintf(format, args...), examples[:min(len(examples), maxExamples)]})
}

// fingerprints groups a value's ids by their text, whatever its spacing and case.
// It returns nil for a value that holds no texts.
func fingerprints(value any) map[uint64][]string {
	var texts map[string]string
	switch v := value.(type) {
	case ir.Docs:
		ids, _ := v.Texts()
		texts = make(map[string]string, len(ids))
		for _, id := range ids {
			texts[id] = v.Whole(id)
		}
	case engine.QuerySet:
		texts = v.Groups()
	default:
		return nil
	}
	byText := map[uint64][]string{}
	for _, id := range slices.Sorted(maps.Keys(texts)) {
		h := xxhash.New()
		for word := range strings.FieldsSeq(strings.ToLower(texts[id])) {
			_, _ = h.WriteString(word) // a hash takes every write
		}
		byText[h.Sum64()] = append(byText[h.Sum64()], id)
	}
	return byText
}

func (a *auditor) texts() {
	prints := map[engine.Place]map[uint64][]string{}
	for _, at := range a.places {
		if !strings.HasPrefix(a.graph[at].Kind.Name, "load.") {
			continue
		}
		if prints[at] = fingerprints(a.values[at]); prints[at] == nil {
			continue
		}
		var groups []string
		total := 0
		for _, ids := range prints[at] {
			if total += len(ids); len(ids) > 1 {
				groups = append(groups, strings.Join(ids[:min(len(ids), 3)], " = "))
			}
		}
		copies := total - len(prints[at])
		a.add("duplicates", at, copies, total, groups, "%d of %d texts repeat another", copies, total)
		a.undated(at)
	}
	for _, at := range a.places {
		if train := prints[engine.Place{Node: at.Node, Split: trainSplit}]; at.Split != trainSplit && train != nil && prints[at] != nil {
			a.overlap(at, prints[at], train)
		}
	}
}

func (a *auditor) undated(at engine.Place) {
	docs, _ := a.values[at].(ir.Docs)
	ids, starts := docs.Texts()
	var undated []string
	for i, id := range ids {
		if docs.Items[starts[i]].Year == 0 {
			undated = append(undated, id)
		}
	}
	// Dates matter only where there are some, or where a filter reads them.
	filtered := slices.ContainsFunc(a.places, func(p engine.Place) bool { return a.graph[p].Kind.Name == "filter.year" })
	if len(ids) > 0 && (filtered || len(undated) < len(ids)) {
		a.add("undated", at, len(undated), len(ids), undated, "%d of %d texts have no year", len(undated), len(ids))
	}
}

func (a *auditor) overlap(at engine.Place, own, train map[uint64][]string) {
	var renamed []string
	same, total := 0, 0
	for text, ids := range own {
		total += len(ids)
		for _, id := range ids {
			if slices.Contains(train[text], id) {
				same++
			} else if len(train[text]) > 0 {
				renamed = append(renamed, id+" = "+train[text][0])
			}
		}
	}
	a.add("overlap", at, len(renamed), total, renamed, "%d of %d texts are in train under another id, and %d under the same one", len(renamed), total, same)
}

func (a *auditor) labels() {
	for _, at := range a.places {
		switch v := a.values[at].(type) {
		case ir.Labels:
			least, most, sum := 0, 0, 0
			for i, gold := range v.Queries {
				if n := len(gold.Docs); i == 0 || n < least {
					least = n
				}
				most, sum = max(most, len(gold.Docs)), sum+len(gold.Docs)
			}
			a.add("labels", at, sum, len(v.Queries), nil, "%d queries have %.2f labels each, from %d to %d",
				len(v.Queries), ratio(float64(sum), float64(len(v.Queries))), least, most)
		case ir.Answers:
			yes := len(slices.DeleteFunc(slices.Clone(v.Items), func(x ir.Answer) bool { return !x.Yes }))
			a.add("labels", at, yes, len(v.Items), nil, "%d of %d answers are Yes", yes, len(v.Items))
		case ir.Outcomes:
			torts := len(slices.DeleteFunc(slices.Clone(v.Cases), func(x ir.Outcome) bool { return !x.Tort }))
			a.add("labels", at, torts, len(v.Cases), nil, "%d of %d cases are torts", torts, len(v.Cases))
		}
	}
}

// Offers returns whether a collection, a pool or a ranking lets a query return each of its gold documents.
func Offers(value any, gold ir.Gold) []bool {
	offered := make([]bool, len(gold.Docs))
	switch v := value.(type) {
	case ir.Candidates:
		v.Mask(gold.Query, gold.Docs, offered)
	case ir.Docs:
		for i, doc := range gold.Docs {
			offered[i] = v.Pieces(doc) != nil
		}
	}
	return offered
}

func (a *auditor) filters() {
	for _, at := range a.places {
		from, ok := narrowed(a.graph[at])
		i := slices.IndexFunc(a.places, func(p engine.Place) bool {
			_, isLabels := a.values[p].(ir.Labels)
			return isLabels && p.Split == at.Split
		})
		if !ok || i < 0 || !isFilter(a.graph[at]) {
			continue
		}
		var lost []string
		total := 0
		for _, gold := range a.values[a.places[i]].(ir.Labels).Queries {
			before, after := Offers(a.values[from], gold), Offers(a.values[at], gold)
			for j, doc := range gold.Docs {
				if total++; before[j] && !after[j] {
					lost = append(lost, gold.Query+" -> "+doc)
				}
			}
		}
		a.add("filter", at, len(lost), total, lost, "%s loses %d of %d gold links", a.graph[at].Kind.Name, len(lost), total)
	}
}

// seenQueries returns the evaluated queries whose text is that of a training query.
func (a *auditor) seenQueries(split string) (seen []string) {
	at := engine.Place{Node: queriesNode, Split: split}
	own, train := fingerprints(a.values[at]), fingerprints(a.values[engine.Place{Node: queriesNode, Split: trainSplit}])
	if split == trainSplit || own == nil || train == nil {
		return nil
	}
	total := 0
	for text, ids := range own {
		if total += len(ids); train[text] != nil {
			seen = append(seen, ids...)
		}
	}
	a.add("seen", at, len(seen), total, seen, "%d of %d queries also occur in training", len(seen), total)
	return seen
}
