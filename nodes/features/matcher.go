package features

import (
	"math"
	"slices"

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

// A matcher scores one query's propositions against its candidates. Its terms are
// the propositions' words and their pairs of words, in either order and with at most
// one word between.
type matcher struct {
	reader
	half int // of a passage

	words, pairs terms
	termOf       []uint32 // of each word of the corpus
	pairOf       lex.Table[uint32]
	// maybePair passes few of the pairs that are not terms, and fits the first cache.
	maybePair sieve
	// sizes holds each proposition's number of distinct words.
	sizes []float32

	keys []uint64
	wordScorer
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
	for i := 1; i < len(m.words.all); i++ {
		m.termOf[m.words.all[i].word] = 0
	}
	m.words.reset()
	m.pairs.reset()
	m.sizes, m.pairOf, m.maybePair = make([]float32, len(propositions)), lex.Table[uint32]{}, sieve{}
	for p, proposition := range propositions {
		words, marks := m.read(proposition.Text, markers(proposition.Text))
		weights := nearness(len(words), marks)
		for i, w := range words {
			u := use{int32(p), weights[i]}
			if m.words.note(&m.termOf[w], term{word: w, idf: m.corpus.IDF[w]}, u) {
				m.sizes[p]++
			}
			for _, v := range words[max(i-2, 0):i] {
				key := halfKey(v) + halfKey(w)
				m.maybePair.add(key)
				id, _ := m.pairOf.Add(key)
				m.pairs.note(id, term{word: v, idf: m.corpus.IDF[v] + m.corpus.IDF[w]}, u)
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

// find notes the terms in each half passage of a candidate.
func (m *matcher) find(doc []uint32) {
	m.keys = slices.Grow(m.keys[:0], 2*min(m.half, len(doc))+1)
	keys := m.keys[:cap(m.keys)]
	for from := 0; from < len(doc); from += m.half {
		to := min(from+m.half, len(doc))
		m.words.endHalf(appendTerms(m.words.found, doc[from:to], m.termOf))
		found := m.pairs.found
		for _, key := range keys[:m.maybePair.sift(keys, doc[max(from-2, 0):from], doc[from:to])] {
			if pair, ok := m.pairOf.Get(key); ok {
				found = append(found, pair)
			}
		}
		m.pairs.endHalf(found)
	}
}

// A candidate is a text whose terms have been found.
type candidate struct {
	words []uint32
	// Its half passages are those from first to end.
	first, end int
	// norm is BM25's term for its length.
	norm float32
}

// match returns the scores of each way to match.
func (m *matcher) match(propositions []ir.Doc, docs []ir.Stems) (by [ways]contest) {
	m.learn(propositions)
	meanLength, candidates := 0.0, make([]candidate, len(docs))
	for _, doc := range docs {
		meanLength += float64(len(doc.Words)) / float64(len(docs))
	}
	for d, doc := range docs {
		first := m.words.halves()
		m.find(doc.Words)
		candidates[d] = candidate{doc.Words, first, m.words.halves(), float32(matchK1 * (1 - matchB + matchB*ratio(float64(len(doc.Words)), meanLength)))}
	}
	for way := range by {
		by[way] = newContest(len(propositions), len(docs))
	}
	m.scoreWords(candidates, &by)
	m.scorePairs(candidates, &by)
	return by
}

// saturated is BM25's weight for a term that a text has n times.
func saturated(n, norm float32) float32 { return n / (n + norm) }

// met is the root of a score over the most that it could be.
func met(score, most float32) float64 { return math.Sqrt(ratio(float64(score), float64(most))) }
