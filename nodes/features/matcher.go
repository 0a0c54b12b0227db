package features

import (
	"math"
	"slices"

	"colieeflow/nodes/internal/bm25"
	"colieeflow/nodes/internal/lex"
	"colieeflow/nodes/ir"
)

const (
	// A word counts half at these distances from its marker.
	halfBefore, halfAfter = 25.0, 50.0
	// matchK1 and matchB are BM25's constants.
	matchK1, matchB = 1.5, 0.9
	// openingHalves is the length of a candidate's opening, in half passages. Its
	// closing is one passage.
	openingHalves = 5
)

// A matcher scores one query's propositions against its candidates. Its terms,
// numbered from 1, are the propositions' words and their pairs of words, in either
// order and with at most one word between.
type matcher struct {
	reader
	half int // of a passage

	terms  []term
	termOf []uint32 // of each word of the corpus
	pairs  lex.Table[uint32]
	// maybePair passes few of the pairs that are not terms, and fits the first cache.
	maybePair sieve
	// sizes holds each proposition's number of distinct words.
	sizes []float32

	// found lists the terms in each half passage of each candidate; ends says where
	// each half's list ends.
	found []uint32
	ends  []int
	keys  []uint64
}

type term struct {
	word   uint32 // or the first of a pair
	isPair bool
	idf    float32
	uses   []use
}

// A use is a term's weight in one proposition.
type use struct {
	proposition int32
	weight      float32
}

// A sieve is a Bloom filter with one hash.
type sieve [1 << 11]uint64

func (s *sieve) add(key uint64)        { s[key>>53] |= 1 << (key >> 47 & 63) }
func (s *sieve) passes(key uint64) int { return int(s[key>>53] >> (key >> 47 & 63) & 1) }

// scatter spreads a number's bits, as a sieve and a lex.Table need.
const scatter = 0x9e3779b97f4a7c15

// halfKey hashes a word. The key of a pair is the sum for its words, in either order.
func halfKey(word uint32) uint64 {
	x := (uint64(word) + 1) * scatter
	return (x ^ x>>32) * scatter
}

func newMatcher(r reader, passage int) *matcher {
	return &matcher{reader: r, half: passage / 2, termOf: make([]uint32, len(r.corpus.Terms))}
}

// learn makes the terms of the propositions.
func (m *matcher) learn(propositions []ir.Doc) {
	for i := 1; i < len(m.terms); i++ {
		m.termOf[m.terms[i].word] = 0
	}
	m.terms, m.sizes = append(m.terms[:0], term{}), make([]float32, len(propositions))
	m.pairs, m.maybePair = lex.Table[uint32]{}, sieve{}
	for p, proposition := range propositions {
		note := func(id *uint32, t term, weight float32) {
			if *id == 0 {
				*id, m.terms = uint32(len(m.terms)), append(m.terms, t)
			}
			uses := &m.terms[*id].uses
			if last := len(*uses) - 1; last >= 0 && (*uses)[last].proposition == int32(p) {
				(*uses)[last].weight = max((*uses)[last].weight, weight)
				return
			}
			*uses = append(*uses, use{int32(p), weight})
			m.sizes[p] += float32(flag(!t.isPair))
		}
		words, marks := m.read(proposition.Text, markers(proposition.Text))
		weights := nearness(len(words), marks)
		for i, w := range words {
			note(&m.termOf[w], term{word: w, idf: m.corpus.IDF[w]}, weights[i])
			for _, v := range words[max(i-2, 0):i] {
				key := halfKey(v) + halfKey(w)
				m.maybePair.add(key)
				id, _ := m.pairs.Add(key)
				note(id, term{word: v, isPair: true, idf: m.corpus.IDF[v] + m.corpus.IDF[w]}, weights[i])
			}
		}
	}
}

// nearness weighs each word of a proposition by its distance from the marker.
// A window may hold other markers too: its own is the nearest to where
// text.windows puts it, a third of the way in.
func nearness(words int, marks []uint32) []float32 {
	weights := slices.Repeat([]float32{1}, words)
	if len(marks) == 0 {
		return weights
	}
	off := func(mark uint32) int { return max(int(mark)-words/3, words/3-int(mark)) }
	mark := slices.MinFunc(marks, func(a, b uint32) int { return off(a) - off(b) })
	for i := range weights {
		distance := float32(i) - float32(mark)
		x := max(distance/halfAfter, -distance/halfBefore)
		weights[i] = 1 / (1 + x*x)
	}
	return weights
}

// appendTerms appends the terms among the words. Whether a word is one is as good
// as random, so the loop always writes and advances by 0 or 1, with no branch.
func appendTerms(found, words, termOf []uint32) []uint32 {
	n := len(found)
	found = slices.Grow(found, len(words))[:n+len(words)]
	for _, w := range words {
		t := termOf[w]
		found[n] = t
		n += int((uint64(t) + math.MaxUint32) >> 32)
	}
	return found[:n]
}

// sift writes the keys that pass, of the pairs that end among the words, and
// returns their number.
func (s *sieve) sift(keys []uint64, before, words []uint32) (n int) {
	var second, last uint64
	for _, w := range before {
		second, last = last, halfKey(w)
	}
	for _, w := range words {
		this := halfKey(w)
		keys[n] = this + last
		n += s.passes(this + last)
		keys[n] = this + second
		n += s.passes(this + second)
		second, last = last, this
	}
	return n
}

// find adds a candidate to found and ends.
func (m *matcher) find(doc []uint32) {
	m.keys = slices.Grow(m.keys[:0], 2*min(m.half, len(doc))+1)
	keys := m.keys[:cap(m.keys)]
	for from := 0; from < len(doc); from += m.half {
		to := min(from+m.half, len(doc))
		found := appendTerms(m.found, doc[from:to], m.termOf)
		k := m.maybePair.sift(keys, doc[max(from-2, 0):from], doc[from:to])
		for _, key := range keys[:k] {
			if pair, ok := m.pairs.Get(key); ok {
				found = append(found, pair)
			}
		}
		m.found, m.ends = found, append(m.ends, len(found))
	}
}

// match returns the scores of each way to match.
func (m *matcher) match(propositions []ir.Doc, docs []ir.Stems) (by [ways]contest) {
	m.learn(propositions)
	m.found, m.ends = m.found[:0], append(m.ends[:0], 0)
	counter, holders := lex.NewCounter(len(m.terms)), make([]int, len(m.terms))
	bags, firstHalf, meanLength := make([][]lex.Count, len(docs)), make([]int, len(docs)+1), 0.0
	for d, doc := range docs {
		from := len(m.found)
		m.find(doc.Words)
		bags[d], firstHalf[d+1] = counter.Count(m.found[from:]), len(m.ends)-1
		for _, c := range bags[d] {
			holders[c.ID]++
		}
		meanLength += float64(len(doc.Words)) / float64(len(docs))
	}
	s := m.newScorer(holders, len(docs))
	most := s.most()
	for way := range by {
		by[way] = newContest(len(propositions), len(docs))
	}
	for d, doc := range docs {
		whole := s.whole(bags[d], float32(matchK1*(1-matchB+matchB*ratio(float64(len(doc.Words)), meanLength))))
		ends := m.ends[firstHalf[d] : firstHalf[d+1]+1]
		for p, best := range s.passages(m.found, ends) {
			by[byWords][p][d], by[byPairs][p][d], by[byShare][p][d] = float64(whole[p].words), float64(whole[p].pairs), float64(whole[p].other)
			by[byNear][p][d] = float64(whole[p].near)
			by[byWordsMet][p][d] = math.Sqrt(ratio(float64(whole[p].words), float64(most[p].words)))
			by[byPairsMet][p][d] = math.Sqrt(ratio(float64(whole[p].pairs), float64(most[p].pairs)))
			by[byPassageWords][p][d], by[byPassagePairs][p][d] = float64(best.words), float64(best.pairs)
			by[byCoverage][p][d] = ratio(float64(best.other), float64(m.sizes[p]))
			by[byJaccard][p][d] = ratio(float64(best.other), float64(m.sizes[p]-best.other)+float64(min(2*m.half, len(doc.Words))))
		}
		opening := m.found[ends[0]:ends[min(openingHalves, len(ends)-1)]]
		for p, sum := range s.whole(counter.Count(opening), matchK1) {
			by[byOpeningWords][p][d], by[byOpeningPairs][p][d] = float64(sum.words), float64(sum.pairs)
		}
		closing := appendTerms(nil, doc.Words[max(len(doc.Words)-2*m.half, 0):], m.termOf)
		for p, sum := range s.whole(counter.Count(closing), matchK1) {
			by[byClosing][p][d] = float64(sum.words)
		}
	}
	return by
}

// sums holds a proposition's scores by words and by pairs. other is its share
// score in a whole text, and its number of shared words in a passage. near, for a
// whole text only, is the share score of the dozen or so words around the marker.
type sums struct{ words, pairs, other, near float32 }

// A credit is what a term adds to one proposition's sums.
type credit struct {
	proposition int32
	sums
}

// A scorer adds up the credits of the terms in a candidate.
type scorer struct {
	// The credits of term t are those from starts[t] to starts[t+1].
	starts             []int32
	inWhole, inPassage []credit
	// lastHalf holds the half passage in which each term was last seen.
	lastHalf []int32
	half     int32
	// Space for the results. halves holds the sums of the terms that the half
	// before had too, then those of the others.
	total, best, before, halves []sums
}

func (m *matcher) newScorer(holders []int, docs int) *scorer {
	n := len(m.sizes)
	s := &scorer{
		starts: []int32{0}, lastHalf: make([]int32, len(m.terms)),
		total: make([]sums, n), best: make([]sums, n), before: make([]sums, n), halves: make([]sums, 2*n),
	}
	for i, t := range m.terms {
		rarity, share := bm25.IDF(holders[i], docs), (4+t.idf)/float32(math.Sqrt(float64(max(holders[i], 1))))
		for _, u := range t.uses {
			whole, passage := sums{words: u.weight * t.idf}, sums{words: u.weight * t.idf, other: 1}
			if t.isPair {
				whole, passage = sums{pairs: u.weight * rarity, other: u.weight * share, near: u.weight * u.weight * u.weight * u.weight * u.weight * share}, sums{pairs: u.weight * rarity}
			}
			s.inWhole, s.inPassage = append(s.inWhole, credit{u.proposition, whole}), append(s.inPassage, credit{u.proposition, passage})
		}
		s.starts = append(s.starts, int32(len(s.inWhole)))
	}
	return s
}

// most returns the bounds of each proposition's BM25 sums.
func (s *scorer) most() []sums {
	most := make([]sums, len(s.total))
	for _, c := range s.inWhole {
		most[c.proposition].words += c.words
		most[c.proposition].pairs += c.pairs
	}
	return most
}

// whole returns each proposition's BM25 sums for a whole candidate.
func (s *scorer) whole(bag []lex.Count, norm float32) []sums {
	clear(s.total)
	for _, count := range bag {
		tf := count.N / (count.N + norm)
		for _, c := range s.inWhole[s.starts[count.ID]:s.starts[count.ID+1]] {
			to := &s.total[c.proposition]
			*to = sums{to.words + tf*c.words, to.pairs + tf*c.pairs, to.other + tf*c.other, to.near + tf*c.near}
		}
	}
	return s.total
}

// passages returns each proposition's highest sums over the distinct terms of a
// passage. That is all of one half, plus what is new in the next.
func (s *scorer) passages(found []uint32, ends []int) []sums {
	clear(s.best)
	clear(s.before)
	n := len(s.best)
	s.half++
	for h := range len(ends) - 1 {
		s.half++
		clear(s.halves)
		s.addHalf(found[ends[h]:ends[h+1]])
		for p, old := range s.halves[:n] {
			fresh, before, best := s.halves[n+p], &s.before[p], &s.best[p]
			raise(&best.words, before.words+fresh.words)
			raise(&best.pairs, before.pairs+fresh.pairs)
			raise(&best.other, before.other+fresh.other)
			*before = sums{words: old.words + fresh.words, pairs: old.pairs + fresh.pairs, other: old.other + fresh.other}
		}
	}
	return s.best
}

// addHalf adds the distinct terms of a half passage to halves.
func (s *scorer) addHalf(terms []uint32) {
	half, lastHalf, starts, credits, halves := s.half, s.lastHalf, s.starts, s.inPassage, s.halves
	for _, t := range terms {
		age := half - lastHalf[t]
		if lastHalf[t] = half; age == 0 {
			continue
		}
		offset := min(age-1, 1) * int32(len(halves)/2)
		for _, c := range credits[starts[t]:starts[t+1]] {
			to := &halves[offset+c.proposition]
			to.words, to.pairs, to.other = to.words+c.words, to.pairs+c.pairs, to.other+c.other
		}
	}
}

// raise is max without the cost of its care for NaN.
func raise(best *float32, x float32) {
	if x > *best {
		*best = x
	}
}
