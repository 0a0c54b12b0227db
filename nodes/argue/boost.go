package argue

import (
	"context"
	"slices"

	"colieeflow/nodes/internal/linear"
	"colieeflow/nodes/internal/loss"
	"colieeflow/nodes/internal/mat"
	"colieeflow/nodes/internal/trees"
)

// NgramSettings are shared by the learners that need no pre-trained model.
type NgramSettings struct {
	// Ngrams lists the lengths of the character n-grams.
	Ngrams []int `param:"ngrams" min:"1" max:"8"`
	// Trees is the number of boosted trees that correct the n-gram score. With 0 it stands alone.
	Trees int `param:"trees" min:"0" max:"10000"`
	// Depth is the depth of each tree.
	Depth int `param:"depth" min:"1" max:"12"`
	// Seed sets the order of the examples, and which of them each tree sees.
	Seed int `param:"seed"`
}

var ngramDefaults = NgramSettings{Ngrams: []int{1, 2, 3}, Trees: 150, Depth: 4, Seed: 1}

// boost fits trees to rows of features. They correct the first column, which is log-odds.
func (s NgramSettings) boost(ctx context.Context, rows [][]float32, examples []linear.Example) (trees.Forest, error) {
	if len(rows) == 0 {
		return nil, nil
	}
	p := loss.Problem{Loss: loss.BCE, X: mat.Of(len(rows), len(rows[0]), slices.Concat(rows...)), Y: make([]float32, len(rows))}
	for i, row := range rows {
		p.Base, p.Y[i] = append(p.Base, row[0]), indicator(examples[i].Label)
	}
	return trees.Fit(ctx, p, trees.Options{Depth: s.Depth, Rate: 0.07, L2: 5, MinWeight: 2, DropRows: 0.2, Seed: s.Seed}, s.Trees)
}

// boosted returns the probability that boost's trees give to a row.
func boosted(forest trees.Forest, row []float32) float64 {
	logit := []float32{row[0]}
	forest.Add(logit, mat.Of(1, len(row), row))
	return loss.Sigmoid(float64(logit[0]))
}

func indicator(b bool) float32 {
	if b {
		return 1
	}
	return 0
}
