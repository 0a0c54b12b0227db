package features

import (
	"iter"
	"slices"
)

type term struct {
	word uint32 // or the first of a pair
	idf  float32
	uses []use
}

// A use is a term's weight in one proposition.
type use struct {
	proposition int32
	weight      float32
}

// terms holds a query's words or its pairs, numbered from 1, and where its
// candidates have them.
type terms struct {
	all []term
	// found lists the terms in each half passage of each candidate; ends says where
	// each half's list ends.
	found []uint32
	ends  []int

	// lastSeen holds the passage in which each term was last seen.
	lastSeen []uint64
	passage  uint64
	distinct []uint32
}

func (t *terms) reset() {
	t.all, t.found, t.ends = append(t.all[:0], term{}), t.found[:0], append(t.ends[:0], 0)
}

// note adds a use to the term numbered *id, which is fresh if that is 0. It reports
// whether the use is the proposition's first of that term.
func (t *terms) note(id *uint32, fresh term, u use) bool {
	if *id == 0 {
		*id, t.all = uint32(len(t.all)), append(t.all, fresh)
	}
	uses := &t.all[*id].uses
	if last := len(*uses) - 1; last >= 0 && (*uses)[last].proposition == u.proposition {
		(*uses)[last].weight = max((*uses)[last].weight, u.weight)
		return false
	}
	*uses = append(*uses, u)
	return true
}

func (t *terms) endHalf(found []uint32) { t.found, t.ends = found, append(t.ends, len(found)) }
func (t *terms) halves() int            { return len(t.ends) - 1 }

func (t *terms) whole(c candidate) []uint32 { return t.found[t.ends[c.first]:t.ends[c.end]] }

func (t *terms) opening(c candidate) []uint32 {
	return t.found[t.ends[c.first]:t.ends[min(c.first+openingHalves, c.end)]]
}

// passages yields the distinct terms of each passage of a candidate.
func (t *terms) passages(c candidate) iter.Seq[[]uint32] {
	return func(yield func([]uint32) bool) {
		if len(t.lastSeen) < len(t.all) {
			t.lastSeen = make([]uint64, 2*len(t.all))
		}
		for h := c.first; h < c.end && (h == c.first || h+1 < c.end); h++ {
			found := t.found[t.ends[h]:t.ends[min(h+2, c.end)]]
			t.passage, t.distinct = t.passage+1, slices.Grow(t.distinct[:0], len(found))
			if !yield(keepUnseen(t.distinct[:len(found)], found, t.lastSeen, t.passage)) {
				return
			}
		}
	}
}

// keepUnseen has no branch, for the same reason as appendTerms.
func keepUnseen(out, found []uint32, lastSeen []uint64, now uint64) []uint32 {
	n := 0
	for _, id := range found {
		out[n] = id
		n += int((lastSeen[id] - now) >> 63)
		lastSeen[id] = now
	}
	return out[:n]
}
