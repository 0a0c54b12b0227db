package learn

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"math"
	"slices"

	"github.com/cespare/xxhash/v2"

	"colieeflow/engine"
	"colieeflow/nodes/ir"
	"colieeflow/nodes/model"
)

// FitLoRA fine-tunes a local reranker with low-rank adapters, on the binary
// cross-entropy of each pair. Give the result to rerank.model as weights, with
// the same instruction and budgets. A stopped run carries on from a checkpoint
// that is at most a minute old. The defaults are those of the NOWJ paper. A
// server's or a command's model is left as it is, with a note, so that a
// pipeline runs unchanged on weights that were merged and served.
type FitLoRA struct {
	// Triples come from learn.triples.
	Triples ir.Triples `in:"triples"`

	// Model is a role in the models file.
	Model *model.Role `param:"model,required"`
	model.Reading
	Adapter
	model.Schedule
	// HeldOut is the share of the queries that is kept out of training, to
	// decide when to stop. With 0 every epoch runs and the last weights are kept.
	HeldOut float64 `param:"held_out" min:"0" max:"0.9"`
	model.Stopping
}

// An Adapter is the shape of what LoRA adds to a model.
type Adapter struct {
	// Rank is the inner size of each adapter.
	Rank int `param:"rank" min:"1" json:"rank"`
	// Alpha scales an adapter's output by alpha / rank.
	Alpha int `param:"alpha" min:"1" json:"alpha"`
	// Dropout is the share of an adapter's inputs that is dropped in training.
	Dropout float64 `param:"dropout" min:"0" max:"0.9" json:"dropout"`
	// Layers names the layers to adapt, such as [q_proj, v_proj]; by default, all linear ones.
	Layers []string `param:"layers" json:"layers,omitempty"`
}

// tuningData names each text once, since a case stands in many pairs.
type tuningData struct {
	Texts []string `json:"texts"`
	// Each pair is the positions of its query and its document in Texts, and its label.
	Train   [][3]int `json:"train"`
	HeldOut [][3]int `json:"held_out"`
}

// Run implements engine.Node.
func (n FitLoRA) Run(ctx context.Context) (model.Weights, error) {
	if !n.Model.Tunable() {
		engine.Notef(ctx, "nothing was fine-tuned: a model of the %s backend is used as it is; only a local one is trained", n.Model.Backend)
		return model.Weights{}, nil
	}
	data := n.data()
	options := map[string]any{
		"scoring": n.Model.ScoreSettings(n.Options(nil)), "adapter": n.Adapter, "schedule": n.Schedule, "stopping": n.Stopping,
	}
	weights, err := n.Model.Train(ctx, model.Op{Name: "fit_lora", Options: options}, data)
	if err != nil {
		return model.Weights{}, err
	}
	var report struct {
		Updates, Best int
		Before, After float64
		Capped        bool
	}
	if err := json.Unmarshal([]byte(weights.Report), &report); err != nil {
		return model.Weights{}, fmt.Errorf("the report of the training: %w", err)
	}
	if report.Capped {
		engine.Notef(ctx, "the role's max_updates cuts short the %d epochs", n.Epochs)
	}
	switch {
	case len(data.HeldOut) == 0:
		engine.Notef(ctx, "%d updates on %d pairs, with no query held out", report.Updates, len(data.Train))
	case report.Best == 0:
		engine.Notef(ctx, "%d updates never lowered the held-out loss of %.4f, so the weights leave the model as it was", report.Updates, report.Before)
	default:
		engine.Notef(ctx, "the loss on %d held-out pairs fell from %.4f to %.4f, at update %d of %d",
			len(data.HeldOut), report.Before, report.After, report.Best, report.Updates)
	}
	return weights, nil
}

func (n FitLoRA) data() tuningData {
	var data tuningData
	places := map[string]int{}
	place := func(d ir.Doc) int {
		if _, ok := places[d.Text]; !ok {
			places[d.Text], data.Texts = len(data.Texts), append(data.Texts, d.Text)
		}
		return places[d.Text]
	}
	held := n.heldOut()
	for _, t := range n.Triples.Items {
		pairs := &data.Train
		if slices.Contains(held, t.Query.Group) {
			pairs = &data.HeldOut
		}
		*pairs = append(*pairs, [3]int{place(t.Query), place(t.Positive), 1})
		for _, negative := range t.Negatives {
			*pairs = append(*pairs, [3]int{place(t.Query), place(negative), 0})
		}
	}
	return data
}

// heldOut returns whole groups of related queries, and always leaves one to train on.
func (n FitLoRA) heldOut() []string {
	var groups []string
	for _, t := range n.Triples.Items {
		groups = append(groups, t.Query.Group)
	}
	slices.SortFunc(groups, func(a, b string) int { return cmp.Compare(draw(a, n.Seed), draw(b, n.Seed)) })
	groups = slices.Compact(groups)
	const rounding = 1e-9 // 0.07 of 100 comes to a little over 7
	return groups[:min(int(math.Ceil(n.HeldOut*float64(len(groups))-rounding)), max(0, len(groups)-1))]
}

// draw returns a number that is as good as random, and fixed by the name and the seed.
func draw(name string, seed int) uint64 { return xxhash.Sum64(fmt.Append(nil, seed, " ", name)) }

var fitLoRADefaults = FitLoRA{
	Adapter:  Adapter{Rank: 16, Alpha: 32, Dropout: 0.05},
	Schedule: model.Schedule{Epochs: 3, Batch: 1, LearningRate: 1e-6, Warmup: 0.05, WeightDecay: 0.1},
	HeldOut:  0.1,
	Stopping: model.Stopping{Checks: 2, Patience: 2},
}
