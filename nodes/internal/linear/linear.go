// Package linear is logistic regression over hashed features that are either
// present or absent, such as the n-grams of a text.
package linear

import (
	"context"
	"math"
	"math/rand/v2"

	"colieeflow/nodes/internal/loss"
	"colieeflow/nodes/internal/par"
)

// Size is the number of features.
const Size = 1 << 18

// A Row lists the features that are present, each below Size. It stands for a
// vector of unit length.
type Row []uint32

// A Model is a weight for each feature, and then the bias.
type Model []float32

// Logit returns the log-odds of a row.
func (m Model) Logit(row Row) float32 {
	var sum float32
	for _, j := range row {
		sum += m[j]
	}
	return m[Size] + float32(sum*row.value())
}

func (r Row) value() float32 { return float32(1 / math.Sqrt(float64(max(1, len(r))))) }

// Sigmoid turns log-odds into a probability.
func Sigmoid(logit float32) float32 { return float32(loss.Sigmoid(float64(logit))) }

// An Example is a labelled row. Examples of one group are held out together.
type Example struct {
	Row   Row
	Label bool
	Group uint64
}

const (
	folds = 4
	rate  = 0.5
	// AdaGrad's first step on a feature is a whole rate, whatever the gradient.
	// Damping keeps a feature that occurs once from explaining its example away.
	damping = 0.05
	// Small sets are passed over more often, until about this many steps are made.
	wantedSteps = 20000
)

// Fit trains a model on each of four overlapping parts of the examples. It
// returns their mean, and each example's log-odds from the one that did not see
// it: a learner stacked on those meets scores as uncertain as new cases' will be.
func Fit(ctx context.Context, examples []Example, seed int) (Model, []float32, error) {
	var models [folds]Model
	heldOut := make([]float32, len(examples))
	err := par.For(ctx, folds, func(fold int) error {
		var own, rest []int
		for i, e := range examples {
			if e.Group%folds == uint64(fold) {
				own = append(own, i)
			} else {
				rest = append(rest, i)
			}
		}
		models[fold] = descend(ctx, examples, rest, rand.New(rand.NewPCG(uint64(seed), uint64(fold))))
		for _, i := range own {
			heldOut[i] = models[fold].Logit(examples[i].Row)
		}
		return nil
	})
	mean := make(Model, Size+1)
	for _, m := range models {
		for j, w := range m {
			mean[j] += w / folds
		}
	}
	return mean, heldOut, err
}

// descend runs AdaGrad over the chosen examples.
func descend(ctx context.Context, examples []Example, chosen []int, rng *rand.Rand) Model {
	m, squares := make(Model, Size+1), make([]float32, Size+1)
	step := func(j uint32, gradient float32) {
		// The conversions forbid fused multiply-add, which would make weights depend on the CPU.
		squares[j] += float32(gradient * gradient)
		m[j] -= rate * gradient / float32(math.Sqrt(float64(squares[j]+damping)))
	}
	for epochs := min(10, 2+wantedSteps/max(1, len(chosen))); epochs > 0 && ctx.Err() == nil; epochs-- {
		rng.Shuffle(len(chosen), func(i, j int) { chosen[i], chosen[j] = chosen[j], chosen[i] })
		for _, i := range chosen {
			e := examples[i]
			miss := Sigmoid(m.Logit(e.Row))
			if e.Label {
				miss--
			}
			gradient := miss * e.Row.value()
			for _, j := range e.Row {
				step(j, gradient)
			}
			step(Size, miss)
		}
	}
	return m
}
