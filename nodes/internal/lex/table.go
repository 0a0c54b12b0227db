package lex

import "math/bits"

// A Table maps terms to values. Terms are hashes already, which makes it several
// times as fast as a map. The zero Table is empty.
type Table[V any] struct {
	slots []slot[V]
	shift uint8
	n     int
}

type slot[V any] struct {
	term  uint64
	value V
}

// Len returns the number of terms.
func (t *Table[V]) Len() int { return t.n }

// Get returns a term's value.
func (t *Table[V]) Get(term uint64) (value V, ok bool) {
	for i := term >> (t.shift & 63); i < uint64(len(t.slots)); i = (i + 1) & uint64(len(t.slots)-1) {
		if s := &t.slots[i]; s.term == term || s.term == 0 {
			return s.value, s.term != 0
		}
	}
	return value, false
}

// Add returns the place of a term's value, which is valid until the next call,
// and whether the term is new.
func (t *Table[V]) Add(term uint64) (value *V, added bool) {
	if 2*t.n >= len(t.slots) {
		t.grow()
	}
	for i := term >> (t.shift & 63); ; i = (i + 1) & uint64(len(t.slots)-1) {
		switch s := &t.slots[i]; s.term {
		case term:
			return &s.value, false
		case 0:
			s.term = term
			t.n++
			return &s.value, true
		}
	}
}

func (t *Table[V]) grow() {
	old := t.slots
	size := max(256, 2*len(old))
	*t = Table[V]{slots: make([]slot[V], size), shift: uint8(64 - bits.TrailingZeros(uint(size)))}
	for _, s := range old {
		if s.term != 0 {
			value, _ := t.Add(s.term)
			*value = s.value
		}
	}
}
