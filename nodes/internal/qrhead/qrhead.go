// Package qrhead reads how much a language model's heads attend to each
// document of a list (Zhang et al. 2025, arXiv:2506.09944).
package qrhead

import (
	"context"
	"crypto/sha256"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"colieeflow/nodes/ir"
	"colieeflow/nodes/model"
)

// Settings is what reranking and head detection have in common.
type Settings struct {
	// Model is a role in the models file: a local causal language model.
	Model *model.Role `param:"model,required"`
	// Depth is how many of each query's best candidates go in the prompt. The
	// rest are dropped; 0 takes all.
	Depth int `param:"depth" min:"0"`
	// DocumentTokens is the most that is read of one candidate, and 0 sets no
	// budget. If the prompt still exceeds the role's max_length, the longest
	// candidates are cut further.
	DocumentTokens int `param:"document_tokens" min:"0"`
}

// Defaults returns the default settings.
func Defaults() Settings { return Settings{Depth: 20, DocumentTokens: 512} }

// published holds the heads that the method's authors detected: on LongMemEval
// for Llama, and on Natural Questions for Qwen.
var published = map[string]string{
	"meta-llama/Llama-3.1-8B-Instruct": "13-18,13-21,8-11,14-13,17-29,13-1,13-13,14-29,14-31,13-8,16-1,17-21,13-3,10-31,13-4,14-22",
	"Qwen/Qwen2.5-7B-Instruct":         "16-19,16-2,16-20,16-14,16-0,15-24,16-18,17-18,16-1,19-18,19-19,18-16,16-17,19-25,19-17,20-21",
}

// Published returns the model's published heads, or nil.
func (s Settings) Published() []ir.Head {
	heads, _ := Parse(published[s.Model.Name]) // the table is well formed
	return heads
}

// Parse reads heads written as LAYER-HEAD, with commas between them.
func Parse(text string) (heads []ir.Head, err error) {
	for word := range strings.FieldsSeq(strings.ReplaceAll(text, ",", " ")) {
		layer, head, _ := strings.Cut(word, "-")
		l, layerErr := strconv.ParseUint(layer, 10, 16)
		h, headErr := strconv.ParseUint(head, 10, 16)
		found := ir.Head{Layer: int(l), Head: int(h)}
		if layerErr != nil || headErr != nil {
			return nil, fmt.Errorf("%q is not a head: write the layer and the head, as in 13-18", word)
		}
		if slices.Contains(heads, found) {
			return nil, fmt.Errorf("head %s is listed twice", word)
		}
		heads = append(heads, found)
	}
	return heads, nil
}

// Owner returns the value of ir.Heads.Model for the role's model.
func (s Settings) Owner(ctx context.Context) (string, error) {
	lines, err := s.Model.Identity(ctx)
	return fmt.Sprintf("%x", sha256.Sum256(fmt.Append(nil, lines))), err
}

// A Reading holds the calibrated attention paid to the hits of one list.
type Reading struct {
	// Heads is filled when every head is read alone.
	Heads []ir.Head `json:"heads"`
	// Scores has one row for the given heads together, or else one for each of
	// Heads. A row has one score for each hit.
	Scores [][]float64 `json:"scores"`
}

// Read returns a Reading for each list. With no heads, it reads each of the
// model's heads alone. A score depends on the rest of its list and on its
// order, so the memo holds whole lists.
func (s Settings) Read(ctx context.Context, lists []ir.List, queries, docs ir.Docs, heads []ir.Head) ([]Reading, error) {
	type list struct {
		Query     string   `json:"query"`
		Documents []string `json:"documents"`
	}
	items := make([]model.Item, len(lists))
	for i, l := range lists {
		// The best candidate goes last, next to the query, as in the authors' experiments.
		var texts []string
		for _, hit := range slices.Backward(l.Hits) {
			texts = append(texts, docs.Whole(hit.ID))
		}
		items[i] = model.Item{ID: l.Query, Value: list{queries.Whole(l.Query), texts}}
	}
	places := make([][2]int, len(heads))
	for i, head := range heads {
		places[i] = [2]int{head.Layer, head.Head}
	}
	op := model.Op{Name: "attention", Options: map[string]any{"heads": places, "document_tokens": s.DocumentTokens}, Batch: 1}
	op.Placeholder = func(value any) any {
		reading := Reading{Scores: [][]float64{make([]float64, len(value.(list).Documents))}}
		if len(heads) == 0 {
			reading.Heads = []ir.Head{{}}
		}
		return reading
	}
	readings, err := model.Call[Reading](ctx, s.Model, op, items)
	if err != nil {
		return nil, err
	}
	for i, reading := range readings {
		wrong := func(row []float64) bool { return len(row) != len(lists[i].Hits) }
		if len(reading.Scores) != max(1, len(reading.Heads)) || slices.ContainsFunc(reading.Scores, wrong) {
			return nil, fmt.Errorf("query %s: the model did not return one score for each candidate", lists[i].Query)
		}
		for _, row := range reading.Scores {
			slices.Reverse(row)
		}
	}
	return readings, nil
}
