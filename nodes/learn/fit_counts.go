package learn

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"math"
	"slices"

	"gonum.org/v1/gonum/stat"

	"colieeflow/engine"
	"colieeflow/nodes/internal/ensemble"
	"colieeflow/nodes/internal/loss"
	"colieeflow/nodes/internal/mlp"
	"colieeflow/nodes/internal/trees"
	"colieeflow/nodes/ir"
)

// FitCounts learns how many relevant documents a query has, from a table with
// one row for each query. It averages boosted trees and an MLP, and predicts the
// mean count unless they clearly beat that out of fold. Apply it with learn.counts.
type FitCounts struct {
	Examples
}

// A Counter predicts a count as Mean + Weight × the mean of its two learners.
type Counter struct {
	Features     []string
	Mean, Weight float64
	Trees, MLP   ensemble.Model
	// Least and Most are the range of the training counts.
	Least, Most float64
	// Summary says how the counter did out of fold.
	Summary string
}

// Run implements engine.Node.
func (n FitCounts) Run(ctx context.Context) (Counter, error) {
	t, err := n.table()
	if err != nil {
		return Counter{}, err
	}
	if err := oneRowEach(t.blocks); err != nil {
		return Counter{}, err
	}
	counts := make([]float64, len(t.golds))
	for i, gold := range t.golds {
		counts[i] = float64(len(gold.Docs))
	}
	average, spread := stat.PopMeanStdDev(counts, nil)
	c := Counter{Features: t.names, Mean: average, Least: slices.Min(counts), Most: slices.Max(counts)}
	c.Summary = fmt.Sprintf("predicts the mean of %d training queries, %.2f: no feature predicts the count out of fold", len(counts), average)
	if spread > 0 {
		p := loss.Problem{Loss: loss.Squared, X: t.x, Y: make([]float32, len(counts))}
		for i, count := range counts {
			p.Y[i] = float32((count - average) / spread)
		}
		if err := n.learn(ctx, &c, p, spread); err != nil {
			return Counter{}, err
		}
	}
	engine.Notef(ctx, "%s", c.Summary)
	return c, nil
}

// learn gives c learners for the standardised counts, if they earn their place.
func (n FitCounts) learn(ctx context.Context, c *Counter, p loss.Problem, spread float64) error {
	forests, byTrees, err := ensemble.FitTrees(ctx, p,
		ensemble.Options{Folds: n.Folds, Rounds: 500, Patience: 20, Seed: n.Seed},
		trees.Options{Depth: 3, Rate: 0.05, L2: 5, MinWeight: 5, DropRows: 0.2, DropColumns: 0.3})
	if err != nil {
		return err
	}
	nets, byNets, err := ensemble.FitMLP(ctx, p,
		ensemble.Options{Folds: n.Folds, Rounds: 200, Patience: 10, Seed: n.Seed},
		mlp.Options{Hidden: []int{64, 32}, Batch: 64, Rate: 1e-3, Decay: 0.1})
	if err != nil {
		return err
	}
	merit := func(weight float32) []float64 {
		merits := make([]float64, len(p.Y))
		for i, y := range p.Y {
			miss := float64(weight*(byTrees[i]+byNets[i])/2 - y)
			merits[i] = -miss * miss
		}
		return merits
	}
	if weight := trust(2, merit); weight > 0 {
		c.Trees, c.MLP, c.Weight = forests, nets, float64(weight)*spread
		c.Summary = fmt.Sprintf("out-of-fold RMS error %.2f on %d training queries, against %.2f for their mean count, %.2f",
			spread*math.Sqrt(-mean(merit(weight))), len(p.Y), spread, c.Mean)
	}
	return nil
}

func oneRowEach(blocks []ir.Block) error {
	for _, b := range blocks {
		if len(b.Docs) != 1 {
			return fmt.Errorf("query %s has %d rows of features: counts need one row for each query, as features.queries gives", b.Query, len(b.Docs))
		}
	}
	return nil
}

// Show prints how the counter was fitted.
func (c Counter) Show(w io.Writer) error {
	_, err := fmt.Fprintf(w, "%s\n%d features\n", c.Summary, len(c.Features))
	return err
}

// FileName implements engine.Exporter.
func (Counter) FileName(node string) string { return node + ".json" }

// Export writes every parameter as JSON.
func (c Counter) Export(w io.Writer) error { return json.NewEncoder(w).Encode(c) }
