package learn

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"

	"colieeflow/nodes/internal/loss"
	"colieeflow/nodes/internal/mat"
	"colieeflow/nodes/ir"
)

// Examples holds what every learner takes.
type Examples struct {
	// Features holds the training rows, usually as `features@train`. Queries
	// without labels are left out.
	Features ir.Features `in:"features"`
	// Labels holds the relevant documents, usually as `labels@train`.
	Labels ir.Labels `in:"labels"`

	// Groups names the feature groups, or single features, to learn from. An
	// empty list means all.
	Groups []string `param:"groups"`
	// Drop names groups or features to leave out, for an ablation.
	Drop []string `param:"drop"`
	// Folds is how many parts the training queries are divided into. One learner
	// is trained without each part, which then tells it when to stop; the model
	// is the mean of these learners.
	Folds int `param:"folds" min:"2" max:"100"`
	// Seed fixes the folds and every other random choice.
	Seed int `param:"seed"`
}

// A table is the labelled queries' rows, in the chosen columns.
type table struct {
	names  []string
	x      mat.Matrix
	spans  []loss.Span
	blocks []ir.Block
	golds  []ir.Gold
}

func (e Examples) table() (t table, err error) {
	if t.names, err = e.chosen(); err != nil {
		return t, err
	}
	rows := 0
	for _, b := range e.Features.Blocks {
		if gold, ok := e.Labels.Find(b.Query); ok && len(b.Docs) > 0 {
			t.blocks, t.golds = append(t.blocks, b), append(t.golds, gold)
			t.spans, rows = append(t.spans, loss.Span{From: rows, To: rows + len(b.Docs)}), rows+len(b.Docs)
		}
	}
	if rows == 0 {
		return t, errors.New("no query has both features and labels: take both from one split, as features@train and labels@train")
	}
	t.x, err = gather(e.Features.Names, t.names, t.blocks...)
	return t, err
}

// chosen applies Groups and Drop to the table's columns.
func (e Examples) chosen() ([]string, error) {
	all := e.Features.Names
	var groups []string
	for _, name := range all {
		if group, _, _ := strings.Cut(name, "."); !slices.Contains(groups, group) {
			groups = append(groups, group)
		}
	}
	for _, word := range slices.Concat(e.Groups, e.Drop) {
		if !slices.Contains(groups, word) && !slices.Contains(all, word) {
			return nil, fmt.Errorf("there is no feature or group %q; the groups are %s", word, strings.Join(groups, ", "))
		}
	}
	names := slices.DeleteFunc(slices.Clone(all), func(name string) bool {
		group, _, _ := strings.Cut(name, ".")
		in := func(words []string) bool { return slices.Contains(words, name) || slices.Contains(words, group) }
		return len(e.Groups) > 0 && !in(e.Groups) || in(e.Drop)
	})
	if len(names) == 0 {
		return nil, errors.New("no feature is left to learn from")
	}
	return names, nil
}

// gather copies the wanted columns of blocks whose columns are have.
func gather(have, want []string, blocks ...ir.Block) (mat.Matrix, error) {
	columns, rows := make([]int, len(want)), 0
	for j, name := range want {
		if columns[j] = j; j >= len(have) || have[j] != name {
			columns[j] = slices.Index(have, name)
		}
		if columns[j] < 0 {
			return mat.Matrix{}, fmt.Errorf("the model was fitted with the feature %s, which this table lacks", name)
		}
	}
	for _, b := range blocks {
		rows += len(b.Docs)
	}
	data := make([]float32, 0, rows*len(want))
	for _, b := range blocks {
		for i, doc := range b.Docs {
			row := b.Row(i)
			for _, j := range columns {
				if !(math.Abs(float64(row[j])) <= math.MaxFloat32) {
					return mat.Matrix{}, fmt.Errorf("query %s, document %q: the feature %s is %v", b.Query, doc, have[j], row[j])
				}
				data = append(data, row[j])
			}
		}
	}
	return mat.Of(rows, len(want), data), nil
}
