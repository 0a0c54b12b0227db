// Package lex turns text into terms. A term is a 64-bit hash, so no vocabulary
// is built and no string is allocated; among ten million distinct terms, the
// chance that any two collide is 5 in a million.
package lex

import (
	"encoding/binary"
	"errors"
	"math/bits"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"
	"unsafe"

	"github.com/blevesearch/snowballstem"
	"github.com/blevesearch/snowballstem/english"
	"github.com/cespare/xxhash/v2"
	"golang.org/x/text/unicode/norm"
)

// Options says how text becomes terms. Nodes embed it.
type Options struct {
	// Ngrams lists the lengths of the terms, in words: [1] is single words, and
	// [1, 2] adds each pair of neighbours.
	Ngrams []int `param:"ngrams" min:"1" max:"16"`
	// Chars counts the n-grams in letters and digits, not in words. Without it,
	// each pair of neighbouring Japanese or Chinese characters is a word.
	Chars bool `param:"chars"`
	// Stem reduces English words to their Snowball stems.
	Stem bool `param:"stem"`
	// Stop drops English function words before the n-grams are formed.
	Stop bool `param:"stop"`
}

// Check implements engine.Checker.
func (o Options) Check() error {
	if len(o.Ngrams) == 0 || slices.Min(o.Ngrams) < 1 {
		return errors.New("ngrams needs one or more lengths from 1 up, such as [1, 2]")
	}
	return nil
}

// A Scanner splits texts. It serves one goroutine, and each result is valid
// until the next call of the same method.
type Scanner struct {
	opt          Options
	words, terms []uint64
	edges        []int
	// forms maps a word to its stem, or to 0 when it is a stop word.
	forms Table[uint64]
	env   *snowballstem.Env
}

// Scanner returns a new Scanner.
func (o Options) Scanner() *Scanner {
	s := &Scanner{opt: o, env: snowballstem.NewEnv("")}
	if o.Stop {
		for word := range strings.FieldsSeq(stopWords) {
			s.forms.Add(hashWord(word))
		}
	}
	return s
}

// Terms returns the text's n-grams, with repeats.
func (s *Scanner) Terms(text string) []uint64 {
	words := s.Words(text)
	if len(s.opt.Ngrams) == 1 && s.opt.Ngrams[0] == 1 {
		return words
	}
	s.terms = s.terms[:0]
	for _, n := range s.opt.Ngrams {
		s.terms = AppendNgrams(s.terms, words, n)
	}
	return s.terms
}

// AppendNgrams appends the term of each run of n words.
func AppendNgrams(terms, words []uint64, n int) []uint64 {
	for i := 0; i+n <= len(words); i++ {
		h := words[i]
		for _, w := range words[i+1 : i+n] {
			h = mix(h, w)
		}
		terms = append(terms, h)
	}
	return terms
}

// Words returns the text's words in order. A word is a run of letters, digits
// and underscores, whatever its case or width. Markers are not words.
func (s *Scanner) Words(text string) []uint64 {
	s.words = s.words[:0]
	if s.opt.Chars {
		for _, r := range fold(text) {
			if inWord(r) {
				s.words = append(s.words, mix(uint64(r), 0))
			}
		}
		return s.words
	}
	// Finding the edges of words 64 bytes at a time spares a mispredicted branch
	// at each one, which is most of the cost of a plain loop.
	data := unsafe.Slice(unsafe.StringData(text), len(text))
	var carry uint64
	edges := s.edges[:0]
	for at := 0; at <= len(data); at += 64 {
		var mask uint64
		if at+64 <= len(data) {
			mask = wordBytes((*[64]byte)(data[at:]))
		} else {
			var tail [64]byte
			copy(tail[:], data[at:])
			mask = wordBytes(&tail)
		}
		for change := mask ^ (mask<<1 | carry); change != 0; change &= change - 1 {
			edges = append(edges, at+bits.TrailingZeros64(change))
		}
		carry = mask >> 63
	}
	s.edges = edges
	plain := !s.opt.Stem && !s.opt.Stop
	for i := 0; i+1 < len(edges); i += 2 {
		start, n := edges[i], edges[i+1]-edges[i]
		if n >= shortestMarker || start+16 > len(data) {
			s.addRun(text[start : start+n])
			continue
		}
		keep, b := &prefixMasks[n&15], (*[16]byte)(data[start:])
		lo, hi := binary.LittleEndian.Uint64(b[:8]), binary.LittleEndian.Uint64(b[8:])
		lo, hi = (lo|lower)&keep[0], (hi|lower)&keep[1]
		switch {
		case (lo|hi)&high != 0:
			s.addRun(text[start : start+n])
		case plain:
			s.words = append(s.words, mix(lo, hi))
		default:
			s.add(mix(lo, hi), text[start:start+n])
		}
	}
	return s.words
}

const (
	ones  = 0x0101010101010101
	high  = 0x80 * ones
	lower = 0x20 * ones
)

// prefixMasks[n] keeps the first n of 16 bytes.
var prefixMasks = func() (masks [16][2]uint64) {
	for n := range masks {
		masks[n] = [2]uint64{1<<(8*min(n, 8)) - 1, 1<<(8*max(n-8, 0)) - 1}
	}
	return masks
}()

// wordBytes sets a bit for each letter, digit, underscore and non-ASCII byte.
func wordBytes(block *[64]byte) (mask uint64) {
	for i := 0; i < 64; i += 8 {
		x := binary.LittleEndian.Uint64(block[i:])
		low := x &^ high
		letter := ((low | lower) + (0x80-'a')*ones) &^ ((low | lower) + (0x7f-'z')*ones)
		digit := (low + (0x80-'0')*ones) &^ (low + (0x7f-'9')*ones)
		underscore := ^((low ^ '_'*ones) + 0x7f*ones)
		mask |= ((x | letter | digit | underscore) & high * 0x0002040810204081) >> 56 << i
	}
	return mask
}

// mix hashes two numbers to one that is never 0, which Table keeps for itself.
func mix(a, b uint64) uint64 {
	hi, lo := bits.Mul64(a^0xa0761d6478bd642f, b^0xe7037ed1a0b428db)
	return hi ^ lo | 1
}

// hashWord hashes a word in lower case, just as the fast path of Words does.
func hashWord(word string) uint64 {
	if n := len(word); n < shortestMarker {
		var b [16]byte
		copy(b[:], word)
		lo, hi := binary.LittleEndian.Uint64(b[:8]), binary.LittleEndian.Uint64(b[8:])
		if (lo|hi)&high == 0 {
			return mix((lo|lower)&prefixMasks[n][0], (hi|lower)&prefixMasks[n][1])
		}
	}
	return xxhash.Sum64String(word) | 1
}

func fold(text string) string { return strings.ToLower(norm.NFKC.String(text)) }

func inWord(r rune) bool {
	return r == '_' || unicode.IsLetter(r) || unicode.IsNumber(r) || unicode.IsMark(r)
}

// Unspaced reports whether r belongs to a script written without spaces.
func Unspaced(r rune) bool {
	return r >= 0x2e80 && (r >= 0x4e00 && r <= 0x9fff || r == 'ー' || unicode.In(r, unicode.Hiragana, unicode.Katakana, unicode.Han))
}

// addRun adds the words of a run that is long, last, or not all ASCII.
func (s *Scanner) addRun(run string) {
	for run = fold(run); run != ""; {
		first, size := utf8.DecodeRuneInString(run)
		if !inWord(first) {
			run = run[size:]
			continue
		}
		unspaced := Unspaced(first)
		end := strings.IndexFunc(run, func(r rune) bool { return Unspaced(r) != unspaced || !unspaced && !inWord(r) })
		if end < 0 {
			end = len(run)
		}
		word := run[:end]
		run = run[end:]
		switch {
		case unspaced && size < len(word):
			for size < len(word) {
				_, next := utf8.DecodeRuneInString(word[size:])
				s.words = append(s.words, hashWord(word[:size+next]))
				word, size = word[size:], next
			}
		case !isMarker(word):
			s.add(hashWord(word), word)
		}
	}
}

// add appends a word, given with its hash, unless it is a stop word.
func (s *Scanner) add(h uint64, word string) {
	form, known := s.forms.Get(h)
	if !known {
		form = h
		if s.opt.Stem && word[0] > '9' {
			s.env.SetCurrent(strings.ToLower(word))
			english.Stem(s.env)
			form = hashWord(s.env.Current())
		}
		slot, _ := s.forms.Add(h)
		*slot = form
	}
	if form != 0 {
		s.words = append(s.words, form)
	}
}

const stopWords = `a about above after again against all also am an and any are as at be because been before being below
between both but by can could did do does doing down during each few for from further had has have having he her here
hers him his how i if in into is it its itself may me more most must my no nor not of off on once only or other our out
over own s same shall she should so some such than that the their them then there these they this those through to too
under until up upon us very was we were what when where whether which while who whom why will with would you your`
