package argue

import (
	"context"
	"iter"
	"math"
	"math/bits"

	"colieeflow/nodes/internal/lex"
	"colieeflow/nodes/internal/linear"
	"colieeflow/nodes/internal/par"
)

// grams is the sorted set of a text's hashed n-grams.
type grams []uint32

// gramsOf returns the n-grams of each text.
func gramsOf(ctx context.Context, lengths []int, texts []string) ([]grams, error) {
	type scratch struct {
		*lex.Scanner
		gramSet
	}
	all, options := make([]grams, len(texts)), lex.Options{Ngrams: lengths, Chars: true}
	return all, par.With(ctx, len(texts), func() *scratch { return &scratch{Scanner: options.Scanner()} }, func(s *scratch, i int) error {
		terms := s.Terms(texts[i])
		for _, term := range terms {
			s.add(uint32(term>>32) % linear.Size)
		}
		all[i] = s.drain(make(grams, 0, len(terms)))
		return nil
	})
}

// A gramSet sorts n-grams with a bit for each, and one for each word of those that is not 0.
type gramSet struct {
	bits  [linear.Size / 64]uint64
	words [linear.Size / 64 / 64]uint64
}

func (s *gramSet) add(gram uint32) {
	s.bits[gram/64] |= 1 << (gram % 64)
	s.words[gram/64/64] |= 1 << (gram / 64 % 64)
}

// drain empties the set into out.
func (s *gramSet) drain(out grams) grams {
	for i := range s.words {
		for ; s.words[i] != 0; s.words[i] &= s.words[i] - 1 {
			w := i*64 + bits.TrailingZeros64(s.words[i])
			for ; s.bits[w] != 0; s.bits[w] &= s.bits[w] - 1 {
				out = append(out, uint32(w*64+bits.TrailingZeros64(s.bits[w])))
			}
		}
	}
	return out
}

// as moves an n-gram to another feature, so that it has a weight for each part it can play.
func as(part int, gram uint32) uint32 { return (gram + uint32(part)*0x9e3779b1) % linear.Size }

func (g grams) appendAs(row linear.Row, part int) linear.Row {
	for _, gram := range g {
		row = append(row, as(part, gram))
	}
	return row
}

// merge yields each n-gram of either set, with 1 if both have it and 0 if not. Which
// set is next is as good as random, so it takes no branch on that.
func merge(a, b grams) iter.Seq2[uint32, int] {
	return func(yield func(uint32, int) bool) {
		i, j := 0, 0
		for i < len(a) && j < len(b) {
			x, y := a[i], b[j]
			inA, inB := 1-int((y-x)>>31), 1-int((x-y)>>31)
			if i, j = i+inA, j+inB; !yield(min(x, y), inA&inB) {
				return
			}
		}
		rest := a[i:]
		if j < len(b) {
			rest = b[j:]
		}
		for _, gram := range rest {
			if !yield(gram, 0) {
				return
			}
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
	for gram, shared := range merge(a, b) {
		either, both = either+r[gram], both+float32(float32(shared)*r[gram])
	}
	return both / max(either, 1e-6)
}
