package learn

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"math"
	"slices"
	"strings"

	"colieeflow/engine"
	"colieeflow/nodes/internal/ensemble"
	"colieeflow/nodes/internal/loss"
	"colieeflow/nodes/internal/mat"
)

// A Ranker scores a row by a weighted mean of the log-odds that its learner and
// its best single feature give.
type Ranker struct {
	Features []string
	Loss     loss.Kind
	Signal   Signal
	Learner  ensemble.Model
	// Prior is the log-odds to which the learner's output is added.
	Prior float32
	// Weight is the learner's share, from 0 to 1.
	Weight float32
	// Summary says how the ranker did out of fold.
	Summary string
}

// Show prints how the ranker was fitted.
func (r Ranker) Show(w io.Writer) error {
	_, err := fmt.Fprintf(w, "%s\n%d features: %s\n", r.Summary, len(r.Features), strings.Join(r.Features, " "))
	return err
}

// FileName implements engine.Exporter.
func (Ranker) FileName(node string) string { return node + ".json" }

// Export writes every parameter as JSON.
func (r Ranker) Export(w io.Writer) error { return json.NewEncoder(w).Encode(r) }

// Ranking holds what the two learned rankers share.
type Ranking struct {
	Examples
	// Loss is bce, which judges each pair alone, as the paper does, or listwise,
	// a softmax over each query's candidates.
	Loss string `param:"loss" enum:"bce,listwise"`
	// Anchor blends the learner with the best single feature, and gives the
	// learner only as much weight as clearly raises MAP out of fold. Without it
	// the learner stands alone, and can do far worse than that feature when
	// queries are few.
	Anchor bool `param:"anchor"`
}

var rankingDefaults = Ranking{Folds: 4, Seed: 1, Loss: string(loss.BCE), Anchor: true}

// fit fits a ranker around learn, whose rounds are called unit.
func (n Ranking) fit(ctx context.Context, unit string, learn func(loss.Problem) (ensemble.Model, []float32, error)) (Ranker, error) {
	t, err := n.table()
	if err != nil {
		return Ranker{}, err
	}
	p := loss.Problem{Loss: loss.Kind(n.Loss), X: t.x, Y: make([]float32, t.x.Rows), Groups: t.spans}
	for q, b := range t.blocks {
		for i, doc := range b.Docs {
			if t.golds[q].Has(doc) {
				p.Y[t.spans[q].From+i] = 1
			}
		}
	}
	if !slices.Contains(p.Y, 1) {
		return Ranker{}, errors.New("no training query has a relevant document among its rows: deepen the shortlist, or check that the labels use the documents' ids")
	}
	signal, bySignal, err := bestSignal(ctx, p)
	if err != nil {
		return Ranker{}, err
	}
	relevant := float64(mat.Dot(p.Y, p.Y))
	r := Ranker{Features: t.names, Loss: p.Loss, Signal: signal, Prior: float32(math.Log(relevant / (float64(len(p.Y)) - relevant + 1))), Weight: 1}
	p.Base = slices.Repeat([]float32{r.Prior}, len(p.Y))
	var byLearner []float32
	if r.Learner, byLearner, err = learn(p); err != nil {
		return Ranker{}, err
	}

	// The prior is the same for every row, so it does not change an order.
	merit := func(weight float32) []float64 { return precisions(p, blend(bySignal, byLearner, weight)) }
	if n.Anchor {
		r.Weight = trust(1, merit)
	} else if r.Learner.Rounds == 0 {
		// A learner whose held-out loss never fell would tie every document.
		r.Weight = 0
	}
	alone := fmt.Sprintf("the best single feature, %s (out-of-fold MAP %.3f among the rows of %d training queries)", t.names[signal.Column], mean(merit(0)), len(t.spans))
	if r.Weight == 0 {
		r.Learner, r.Summary = ensemble.Model{}, "ranks by "+alone+": learning did not clearly beat it"
	} else {
		r.Summary = fmt.Sprintf("out-of-fold MAP %.3f after %d %s at weight %.2f, against %s", mean(merit(r.Weight)), r.Learner.Rounds, unit, r.Weight, alone)
	}
	engine.Notef(ctx, "%s", r.Summary)
	return r, nil
}
