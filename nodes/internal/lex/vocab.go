package lex

import (
	"context"
	"math"
	"slices"

	"colieeflow/nodes/internal/par"
)

// A Vocab numbers terms from 0, in the order in which they are added.
type Vocab struct {
	ids Table[uint32]
}

// NewVocab numbers the terms in their order.
func NewVocab(terms []uint64) *Vocab {
	v := new(Vocab)
	for _, term := range terms {
		v.Add(term)
	}
	return v
}

// Len returns the number of terms.
func (v *Vocab) Len() int { return v.ids.Len() }

// Add returns a term's number, and gives it one if it has none.
func (v *Vocab) Add(term uint64) uint32 {
	id, added := v.ids.Add(term)
	if added {
		*id = uint32(v.ids.Len() - 1)
	}
	return *id
}

// Find returns a term's number.
func (v *Vocab) Find(term uint64) (uint32, bool) { return v.ids.Get(term) }

// Terms returns the terms in the order of their numbers.
func (v *Vocab) Terms() []uint64 {
	terms := make([]uint64, v.Len())
	for _, s := range v.ids.slots {
		if s.term != 0 {
			terms[s.value] = s.term
		}
	}
	return terms
}

// unknown is the number of a term that has none.
const unknown = ^uint32(0)

// number returns the number of each term, reusing ids.
func (v *Vocab) number(ids []uint32, terms []uint64) []uint32 {
	ids = slices.Grow(ids[:0], len(terms))[:len(terms)]
	// Most terms are settled by their first slot. Reading those with no branch
	// lets the cache misses overlap; the rest are then looked up in full.
	const unsettled = unknown - 1
	slots, shift := v.ids.slots, v.ids.shift&63
	if len(slots) == 0 {
		slots, shift = make([]slot[uint32], 2), 63
	}
	for i, term := range terms {
		s := slots[term>>shift]
		id := unknown - uint32(s.term&1)
		if s.term == term {
			id = s.value
		}
		ids[i] = id
	}
	for i, id := range ids {
		if id == unsettled {
			id, ok := v.ids.Get(terms[i])
			if ids[i] = id; !ok {
				ids[i] = unknown
			}
		}
	}
	return ids
}

// Bags reads n texts on all cores. It hands use each one's known terms, and its
// length in terms, known or not.
func (v *Vocab) Bags(ctx context.Context, opt Options, n int, text func(i int) string, use func(i int, bag []Count, length int)) error {
	type scratch struct {
		*Scanner
		*Counter
		ids []uint32
	}
	return par.With(ctx, n, func() *scratch { return &scratch{Scanner: opt.Scanner(), Counter: NewCounter(v.Len())} }, func(w *scratch, i int) error {
		terms := w.Terms(text(i))
		w.ids = v.number(w.ids, terms)
		known := 0
		for _, id := range w.ids {
			w.ids[known] = id
			known += int(^id >> 31)
		}
		use(i, w.Count(w.ids[:known]), len(terms))
		return nil
	})
}

// Learn adds the terms of n texts, and returns each text's terms as numbers.
func (v *Vocab) Learn(ctx context.Context, opt Options, n int, text func(i int) string) ([][]uint32, error) {
	// Numbering is serial, so that it does not depend on the cores. Batches keep
	// few hashes in memory, and let the terms that are known be found in parallel.
	const batch = 128
	ids, fresh := make([][]uint32, n), make([][]uint64, batch)
	scanners := make(chan *Scanner, batch)
	for from := 0; from < n; from += batch {
		size := min(batch, n-from)
		err := par.For(ctx, size, func(i int) error {
			var s *Scanner
			select {
			case s = <-scanners:
			default:
				s = opt.Scanner()
			}
			terms := s.Terms(text(from + i))
			row, unseen := v.number(nil, terms), fresh[i][:0]
			for j, id := range row {
				if id == unknown {
					unseen = append(unseen, terms[j])
				}
			}
			ids[from+i], fresh[i] = row, unseen
			scanners <- s
			return nil
		})
		if err != nil {
			return nil, err
		}
		for i := range size {
			row := ids[from+i]
			for _, term := range fresh[i] {
				row = row[slices.Index(row, unknown):]
				row[0] = v.Add(term)
			}
		}
	}
	return ids, nil
}

// A Count is how often a term occurs in a text.
type Count struct {
	ID uint32
	N  float32
}

// Sublinear is 1 + log(n), the weight of a term that a text has n times.
func Sublinear(n float32) float32 {
	if n == 1 {
		return 1
	}
	return float32(1 + math.Log(float64(n)))
}

// TFIDF turns a bag's counts into weights, in place, so that it has length 1.
func TFIDF(bag []Count, idf []float32) []Count {
	squares := 0.0
	for i, c := range bag {
		weight := Sublinear(c.N) * idf[c.ID]
		bag[i].N, squares = weight, squares+float64(weight*weight)
	}
	for i, length := 0, float32(math.Sqrt(squares)); i < len(bag) && length > 0; i++ {
		bag[i].N /= length
	}
	return bag
}

// A Counter turns texts into bags of terms. It serves one goroutine.
type Counter struct {
	seen  []uint32
	order []uint32
}

// NewCounter returns a Counter for term numbers below size.
func NewCounter(size int) *Counter { return &Counter{seen: make([]uint32, size)} }

// Count returns a new slice of the distinct terms, in order of first occurrence.
func (c *Counter) Count(ids []uint32) []Count {
	c.order = slices.Grow(c.order[:0], len(ids))
	order, n := c.order[:len(ids)], 0
	for _, id := range ids {
		order[n] = id
		before := c.seen[id]
		c.seen[id] = before + 1
		if before == 0 {
			n++
		}
	}
	bag := make([]Count, n)
	for i, id := range order[:n] {
		bag[i] = Count{id, float32(c.seen[id])}
		c.seen[id] = 0
	}
	return bag
}
