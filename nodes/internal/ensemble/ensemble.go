// Package ensemble trains MLPs or boosted trees by cross-validation, which
// decides when to stop and shows how well they do on rows they have not seen.
package ensemble

import (
	"context"
	"errors"
	"math"
	"math/rand/v2"
	"slices"

	"colieeflow/engine"
	"colieeflow/nodes/internal/loss"
	"colieeflow/nodes/internal/mat"
	"colieeflow/nodes/internal/mlp"
	"colieeflow/nodes/internal/par"
	"colieeflow/nodes/internal/trees"
)

// A Model is the mean of one learner for each fold. The zero Model predicts 0.
type Model struct {
	Scaler  mlp.Scaler
	Nets    []mlp.Net
	Forests []trees.Forest
	// Rounds is the number of epochs or trees at which the held-out loss was least.
	Rounds int
}

// Predict returns the correction to each row's base score.
func (m Model) Predict(x mat.Matrix) []float32 {
	scores := make([]float32, x.Rows)
	for _, f := range m.Forests {
		f.Add(scores, x)
	}
	if len(m.Nets) > 0 {
		x = m.Scaler.Apply(x)
	}
	for _, n := range m.Nets {
		n.Add(scores, x)
	}
	for i := range scores {
		scores[i] /= float32(max(1, len(m.Nets)+len(m.Forests)))
	}
	return scores
}

// Options sets the cross-validation. Training stops after Rounds rounds, or
// after Patience rounds in which the held-out loss has not fallen.
type Options struct {
	Folds, Rounds, Patience, Seed int
}

// FitMLP trains a network for each fold, on scaled columns. It also returns each
// row's correction by the network that did not see it.
func FitMLP(ctx context.Context, p loss.Problem, o Options, net mlp.Options) (Model, []float32, error) {
	m := Model{Scaler: mlp.NewScaler(p.X)}
	p.X = m.Scaler.Apply(p.X)
	// A small table still gets a fair number of steps in an epoch.
	net.Batch = min(net.Batch, max(8, p.X.Rows/32))
	nets, rounds, held, err := fit(ctx, p, o, func(train loss.Problem, seed int) (round[mlp.Net], error) {
		net := net
		net.Seed = seed
		t := mlp.NewTrainer(train, net)
		return func(test mat.Matrix, scores []float32) (mlp.Net, error) {
			err := t.Round(ctx)
			n := t.Net()
			clear(scores)
			n.Add(scores, test)
			return n, err
		}, nil
	})
	m.Nets, m.Rounds = nets, rounds
	return m, held, err
}

// FitTrees is FitMLP for boosted trees.
func FitTrees(ctx context.Context, p loss.Problem, o Options, tree trees.Options) (Model, []float32, error) {
	forests, rounds, held, err := fit(ctx, p, o, func(train loss.Problem, seed int) (round[trees.Forest], error) {
		tree := tree
		tree.Seed = seed
		t, err := trees.NewTrainer(ctx, train, tree)
		return func(test mat.Matrix, scores []float32) (trees.Forest, error) {
			if err := t.Round(ctx); err != nil {
				return nil, err
			}
			f := t.Forest()
			f[len(f)-1:].Add(scores, test)
			return f, nil
		}, err
	})
	return Model{Forests: forests, Rounds: rounds}, held, err
}

// A round trains a learner a little more, brings its scores for the held-out
// rows up to date, and returns it.
type round[L any] func(test mat.Matrix, scores []float32) (L, error)

// A fold is a copy of some groups' rows, and the latest corrections for them.
type fold struct {
	groups []loss.Span
	x      mat.Matrix
	scores []float32
}

// fit trains the folds' learners in step, and stops them together: one fold's
// loss alone is too noisy to stop on when there are few queries.
func fit[L any](ctx context.Context, p loss.Problem, o Options, start func(loss.Problem, int) (round[L], error)) (best []L, rounds int, held []float32, err error) {
	p, held = p.Filled(), make([]float32, p.X.Rows)
	if len(p.Groups) < 2 {
		return nil, 0, held, nil
	}
	rng := rand.New(rand.NewPCG(uint64(o.Seed), 1))
	folds := make([]fold, min(o.Folds, len(p.Groups)))
	order, seed := rng.Perm(len(p.Groups)), rng.Int()/2
	steps, losses := make([]round[L], len(folds)), make([]float64, len(folds))
	err = par.For(ctx, len(folds), func(k int) (err error) {
		train := p
		folds[k], train.Groups = holdOut(p, func(group int) bool { return order[group]%len(folds) == k })
		losses[k] = folds[k].loss(p)
		steps[k], err = start(train, seed+k)
		return err
	})
	least, learners := sum(losses), make([]L, len(folds))
	for n := 1; err == nil && n <= min(o.Rounds, rounds+o.Patience); n++ {
		err = par.For(ctx, len(folds), func(k int) (err error) {
			learners[k], err = steps[k](folds[k].x, folds[k].scores)
			losses[k] = folds[k].loss(p)
			return err
		})
		if total := sum(losses); math.IsNaN(total) || math.IsInf(total, 0) {
			return nil, 0, nil, errors.New("training diverged: lower the learning rate")
		} else if total < least {
			best, rounds, least = slices.Clone(learners), n, total
			for _, f := range folds {
				for i, row := range loss.Rows(f.groups) {
					held[row] = f.scores[i]
				}
			}
		}
		engine.Progress(ctx, n, min(o.Rounds, rounds+o.Patience))
	}
	return best, rounds, held, err
}

// holdOut returns the fold of the groups that are out, and the other groups.
func holdOut(p loss.Problem, out func(group int) bool) (f fold, rest []loss.Span) {
	for i, g := range p.Groups {
		if out(i) {
			f.groups = append(f.groups, g)
		} else {
			rest = append(rest, g)
		}
	}
	rows := loss.Rows(f.groups)
	f.x, f.scores = mat.New(len(rows), p.X.Cols), make([]float32, len(rows))
	for i, row := range rows {
		copy(f.x.Row(i), p.X.Row(int(row)))
	}
	return f, rest
}

func (f fold) loss(p loss.Problem) (total float64) {
	var scores []float32
	corrections := f.scores
	for _, g := range f.groups {
		scores = append(scores[:0], p.Base[g.From:g.To]...)
		mat.Axpy(1, corrections[:len(scores)], scores)
		corrections = corrections[len(scores):]
		total += p.Loss.Sum(scores, p.Y[g.From:g.To])
	}
	return total
}

func sum(terms []float64) (total float64) {
	for _, x := range terms {
		total += x
	}
	return total
}
