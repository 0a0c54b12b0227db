package learn

import (
	"context"
	"errors"
	"fmt"
	"math"

	"colieeflow/nodes/internal/loss"
	"colieeflow/nodes/ir"
)

// FitAnswers fits a logistic regression that answers Yes or No from one row of
// features for each question. It reads no law: its accuracy is the floor that a
// language model has to beat.
type FitAnswers struct {
	// Features comes from features.entailment. The columns are not rescaled.
	Features ir.Features `in:"features"`
	// Answers holds the gold answers. Only these questions are learned from.
	Answers ir.Answers `in:"answers"`

	// L2 pulls the weights towards 0. It is the inverse of scikit-learn's C.
	L2 float64 `param:"l2" min:"0.001"`
}

// A cell is a feature's value, other than 0, in one example.
type cell struct {
	example int
	x       float64
}

// Run implements engine.Node.
func (n FitAnswers) Run(ctx context.Context) (ir.Classifier, error) {
	width := len(n.Features.Names)
	// The last column is the bias.
	columns := make([][]cell, width+1)
	var targets []float64
	seen := map[bool]bool{}
	for _, a := range n.Answers.Items {
		b, ok := n.Features.Find(a.Query)
		if !ok {
			continue
		}
		row, err := questionRow(n.Features.Names, b)
		if err != nil {
			return ir.Classifier{}, err
		}
		for j, x := range row {
			if x != 0 {
				columns[j] = append(columns[j], cell{len(targets), float64(x)})
			}
		}
		columns[width] = append(columns[width], cell{len(targets), 1})
		target := 0.0
		if a.Yes {
			target = 1
		}
		targets, seen[a.Yes] = append(targets, target), true
	}
	if len(seen) < 2 {
		return ir.Classifier{}, fmt.Errorf("training needs questions answered Yes and questions answered No; %d have both features and an answer", len(targets))
	}
	weights := n.descend(ctx, columns, targets)
	return ir.Classifier{Names: n.Features.Names, Weights: weights[:width], Bias: weights[width]}, ctx.Err()
}

// descend improves one weight at a time. The logistic loss curves by at most a
// quarter, so a step that assumes as much never overshoots, and a whole sweep can
// follow that bound without a new exponential.
func (n FitAnswers) descend(ctx context.Context, columns [][]cell, targets []float64) []float64 {
	const mostSweeps, settled = 2000, 1e-4
	weights, logits := make([]float64, len(columns)), make([]float64, len(targets))
	misses := make([]float64, len(targets))
	for sweep, moved := 0, 1.0; sweep < mostSweeps && moved > settled && ctx.Err() == nil; sweep++ {
		moved = 0
		for i, logit := range logits {
			misses[i] = loss.Sigmoid(logit) - targets[i]
		}
		for j, column := range columns {
			gradient, curvature := n.L2*weights[j], n.L2
			if j == len(columns)-1 {
				gradient, curvature = 0, 0
			}
			for _, c := range column {
				gradient += c.x * misses[c.example]
				curvature += c.x * c.x / 4
			}
			step := gradient / curvature
			for _, c := range column {
				logits[c.example] -= step * c.x
				misses[c.example] -= step * c.x / 4
			}
			weights[j], moved = weights[j]-step, max(moved, math.Abs(step))
		}
	}
	return weights
}

func questionRow(names []string, b ir.Block) ([]float32, error) {
	if len(b.Docs) != 1 || b.Docs[0] != "" {
		return nil, errors.New("features has a row for each document, where one for each question is needed")
	}
	x, err := gather(names, names, b)
	return x.Data, err
}
