package features

import (
	"context"
	"fmt"
	"math"
	"slices"
	"strconv"

	"colieeflow/nodes/internal/lex"
	"colieeflow/nodes/internal/par"
	"colieeflow/nodes/ir"
)

// Queries makes one row for each query, from which to predict how many documents
// it cites. The group query has its length, year and number of citation markers;
// scores has the best scores of a ranking and the gaps between them; embedding
// has the mean of its vectors.
type Queries struct {
	Queries ir.Docs `in:"queries"`
	// Ranking adds the group scores. A ranking by a learned model is overconfident
	// on its own training queries, so prefer one that saw no labels.
	Ranking *ir.Ranking `in:"ranking,optional"`
	// Vectors adds the group embedding.
	Vectors *ir.Vectors `in:"vectors,optional"`

	// Top is the number of best scores that become features.
	Top int `param:"top" min:"1" max:"1000"`
}

// Run implements engine.Node.
func (n Queries) Run(ctx context.Context) (ir.Features, error) {
	names := named("query", "log_words", "year", "undated", "markers", "log_markers")
	if n.Ranking != nil {
		names = append(names, named("scores", "widest_gap_at", "above_half")...)
		for i := 1; i <= n.Top; i++ {
			names = append(names, named("scores", "top"+strconv.Itoa(i), "gap"+strconv.Itoa(i))...)
		}
	}
	if n.Vectors != nil {
		for i := range n.Vectors.Dim {
			names = append(names, "embedding.d"+strconv.Itoa(i))
		}
	}
	ids, starts := n.Queries.Texts()
	out := ir.Features{Names: names, Blocks: make([]ir.Block, len(ids))}
	return out, par.With(ctx, len(ids), lex.Options{}.Scanner, func(s *lex.Scanner, q int) error {
		var words, markers float64
		for _, piece := range n.Queries.Items[starts[q]:starts[q+1]] {
			words += float64(len(s.Words(piece.Text)))
			markers += float64(len(lex.Citations(piece.Text)))
		}
		// An undated query gets a year among the usual ones: 0 would swamp the column.
		year, undated := 2000, true
		if y := n.Queries.Items[starts[q]].Year; y != 0 {
			year, undated = y, false
		}
		values := []float64{math.Log1p(words), float64(year), flag(undated), markers, math.Log1p(markers)}
		if n.Ranking != nil {
			list, ok := n.Ranking.Find(ids[q])
			if !ok {
				return fmt.Errorf("the ranking lacks query %s", ids[q])
			}
			values = append(values, n.gaps(list.Hits)...)
		}
		row := make([]float32, len(names))
		setRow(row, values...)
		if n.Vectors != nil {
			rows, ok := n.Vectors.Find(ids[q])
			if !ok {
				return fmt.Errorf("the vectors lack query %s", ids[q])
			}
			mean, share := row[len(values):], float32(n.Vectors.Dim)/float32(len(rows))
			for vector := range slices.Chunk(rows, n.Vectors.Dim) {
				for i, x := range vector {
					mean[i] += x * share
				}
			}
		}
		out.Blocks[q] = ir.Block{Query: ids[q], Docs: []string{""}, X: row}
		return nil
	})
}

// gaps returns the group scores. A short list is continued with its last score.
func (n Queries) gaps(hits []ir.Hit) []float64 {
	values := make([]float64, 2+2*n.Top)
	if len(hits) == 0 {
		return values
	}
	score := func(i int) float64 { return hits[min(i, len(hits)-1)].Score }
	widest := 0.0
	for i := range n.Top {
		gap := score(i) - score(i+1)
		if gap > widest {
			widest, values[0] = gap, float64(i+1)
		}
		values[2+2*i], values[3+2*i] = score(i), gap
	}
	for _, hit := range hits {
		values[1] += flag(2*hit.Score > score(0)+score(len(hits)))
	}
	return values
}
