// Package trees trains gradient-boosted regression trees on histograms.
package trees

import "colieeflow/nodes/internal/mat"

// A Forest is trees whose outputs are added.
type Forest []Tree

// A Tree is a list of nodes, the root first.
type Tree []Node

// A Node sends a row to Left if its Column is at most Value, and otherwise to
// Left+1. In a leaf, Left is 0 and Value is the output.
type Node struct {
	_            struct{} `cbor:",toarray"`
	Column, Left int32
	Value        float32
}

// Add adds the forest's output for each row of x to scores.
func (f Forest) Add(scores []float32, x mat.Matrix) {
	for i := range x.Rows {
		row := x.Row(i)
		for _, tree := range f {
			n := &tree[0]
			for n.Left != 0 {
				n = &tree[int(n.Left)+one(row[n.Column] > n.Value)]
			}
			scores[i] += n.Value
		}
	}
}

// one turns a condition into a number, which spares a branch that cannot be predicted.
func one(b bool) int {
	if b {
		return 1
	}
	return 0
}
