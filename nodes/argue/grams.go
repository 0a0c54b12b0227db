package argue

import (
	"context"
	"math"
	"slices"

	"colieeflow/nodes/internal/lex"
	"colieeflow/nodes/internal/linear"
	"colieeflow/nodes/internal/par"
)

// grams is the sorted set of a text's hashed n-grams.
type grams []uint32

// gramsOf returns the n-grams of each text.
func gramsOf(ctx context.Context, lengths []int, texts []string) ([]grams, error) {
	all := make([]grams, len(texts))
	return all, par.With(ctx, len(texts), lex.Options{Ngrams: lengths, Chars: true}.Scanner, func(s *lex.Scanner, i int) error {
		terms := s.Terms(texts[i])
		set := make(grams, len(terms))
		for j, term := range terms {
			set[j] = uint32(term>>32) % linear.Size
		}
		slices.Sort(set)
		all[i] = slices.Compact(set)
		return nil
	})
}

// as moves an n-gram to another feature, so that it has a weight for each part it can play.
func as(part int, gram uint32) uint32 { return (gram + uint32(part)*0x9e3779b1) % linear.Size }

func (g grams) appendAs(row linear.Row, part int) linear.Row {
	for _, gram := range g {
		row = append(row, as(part, gram))
	}
	return row
}

// merge calls visit for each n-gram of either set, saying whether both have it.
func merge(a, b grams, visit func(gram uint32, shared bool)) {
	for len(a) > 0 || len(b) > 0 {
		switch {
		case len(b) == 0 || len(a) > 0 && a[0] < b[0]:
			visit(a[0], false)
			a = a[1:]
		case len(a) == 0 || b[0] < a[0]:
			visit(b[0], false)
			b = b[1:]
		default:
			visit(a[0], true)
			a, b = a[1:], b[1:]
		}
	}
}

// rarity is the inverse document frequency of each n-gram.
type rarity []float32

func rarityIn(texts []grams) rarity {
	r := make(rarity, linear.Size)
	for _, text := range texts {
		for _, gram := range text {
			r[gram]++
		}
	}
	for gram, count := range r {
		r[gram] = float32(math.Log(float64(len(texts)+1) / (float64(count) + 0.5)))
	}
	return r
}

// overlap is the Jaccard index of two texts, with rare n-grams counting for more.
func (r rarity) overlap(a, b grams) float32 {
	var both, either float32
	merge(a, b, func(gram uint32, shared bool) {
		if either += r[gram]; shared {
			both += r[gram]
		}
	})
	return both / max(either, 1e-6)
}
