package text

import (
	"context"
	"math"
	"slices"

	"colieeflow/nodes/internal/lex"
	"colieeflow/nodes/internal/par"
	"colieeflow/nodes/ir"
)

// Passages finds, in each ranked document, the passage that shares the most rare
// word pairs with the query. It gives one piece for each hit, under the query's
// id and in the order of the ranking.
type Passages struct {
	Ranking ir.Ranking `in:"ranking"`
	Queries ir.Docs    `in:"queries"`
	Docs    ir.Docs    `in:"docs"`

	// Words is the most that a passage holds.
	Words int `param:"words" min:"2"`
}

// Run implements engine.Node.
func (n Passages) Run(ctx context.Context) (ir.Docs, error) {
	if err := n.Ranking.CoveredBy(n.Queries, n.Docs); err != nil {
		return ir.Docs{}, err
	}
	ranked := map[string][2]int{} // where each document's chunks start and end
	for _, list := range n.Ranking.Lists {
		for _, hit := range list.Hits {
			ranked[hit.ID] = [2]int{}
		}
	}
	chunks, err := Chunks{Docs: n.Docs.Keep(func(id string) bool { _, ok := ranked[id]; return ok }), Words: n.Words}.Run(ctx)
	if err != nil {
		return ir.Docs{}, err
	}
	ids, starts := chunks.Texts()
	for i, id := range ids {
		ranked[id] = [2]int{starts[i], starts[i+1]}
	}
	pairs := lex.Options{Ngrams: []int{2}, Stem: true, Stop: true}
	terms := make([][]uint64, len(chunks.Items))
	err = par.With(ctx, len(terms), pairs.Scanner, func(s *lex.Scanner, i int) error {
		terms[i] = slices.Clone(s.Terms(chunks.Items[i].Text))
		slices.Sort(terms[i])
		terms[i] = slices.Compact(terms[i])
		return nil
	})
	if err != nil {
		return ir.Docs{}, err
	}
	var frequency lex.Table[uint32]
	for _, chunk := range terms {
		for _, term := range chunk {
			count, _ := frequency.Add(term)
			*count++
		}
	}
	found := make([][]ir.Doc, len(n.Ranking.Lists))
	err = par.With(ctx, len(found), pairs.Scanner, func(s *lex.Scanner, q int) error {
		list := n.Ranking.Lists[q]
		var rarity lex.Table[float64]
		for _, term := range s.Terms(n.Queries.Whole(list.Query)) {
			if count, ok := frequency.Get(term); ok {
				weight, _ := rarity.Add(term)
				*weight = math.Log1p(float64(len(terms)) / float64(count))
			}
		}
		for _, hit := range list.Hits {
			span := ranked[hit.ID]
			best := chunks.Items[span[0]+richest(terms[span[0]:span[1]], &rarity)]
			found[q] = append(found[q], ir.Doc{ID: list.Query, Text: best.Text, Meta: map[string]string{"doc": hit.ID}})
		}
		return nil
	})
	return ir.Docs{Items: slices.Concat(found...)}, err
}

// richest returns the first chunk whose terms weigh the most.
func richest(chunks [][]uint64, weights *lex.Table[float64]) (best int) {
	most := 0.0
	for i, chunk := range chunks {
		sum := 0.0
		for _, term := range chunk {
			weight, _ := weights.Get(term)
			sum += weight
		}
		if sum > most {
			best, most = i, sum
		}
	}
	return best
}
