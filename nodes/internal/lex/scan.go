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
	// recent holds what some words became: a stem, or 0 for a stop word.
	recent *[1 << recentBits]slot[uint64]
}

const recentBits = 16

// Scanner returns a new Scanner.
func (o Options) Scanner() *Scanner {
	s := &Scanner{opt: o}
	if o.Stem || o.Stop {
		s.recent = new([1 << recentBits]slot[uint64])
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
	if len(words) < n {
		return terms
	}
	terms = append(terms, words[:len(words)-n+1]...)
	grams := terms[len(terms)-(len(words)-n+1):]
	for k := 1; k < n; k++ {
		for i, w := range words[k : k+len(grams)] {
			grams[i] = mix(grams[i], w)
		}
	}
	return terms
}

// Words returns the text's words in order. A word is a run of letters, digits
// and underscores, whatever its case or width. Markers are not words.
func (s *Scanner) Words(text string) []uint64 {
	s.words = s.words[:0]
	if s.opt.Chars {
		for _, r := range withoutMarkers(fold(text)) {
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
	words, n := slices.Grow(s.words, len(edges)/2), 0
	words = words[:cap(words)]
	for i := 0; i+1 < len(edges); i += 2 {
		start, size := edges[i], edges[i+1]-edges[i]
		lo, hi := uint64(high), uint64(0)
		if size < shortestMarker && start+16 <= len(data) {
			keep, b := &prefixMasks[size&15], (*[16]byte)(data[start:])
			lo, hi = (binary.LittleEndian.Uint64(b[:8])|lower)&keep[0], (binary.LittleEndian.Uint64(b[8:])|lower)&keep[1]
		}
		if (lo|hi)&high != 0 {
			s.words = words[:n]
			s.addRun(text[start : start+size])
			n, words = len(s.words), slices.Grow(s.words, (len(edges)-i)/2)
			words = words[:cap(words)]
			continue
		}
		h := mix(lo, hi)
		if s.recent != nil {
			known := &s.recent[h>>(64-recentBits)]
			if known.term != h {
				*known = slot[uint64]{h, s.opt.form(h, text[start:start+size])}
			}
			h = known.value
		}
		// Terms are odd, so this drops a stop word with no branch.
		words[n] = h
		n += int(h & 1)
	}
	s.words = words[:n]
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
		underscore := ^((low ^ '_'*ones) + 0x7f*ones)
		mask |= ((x | letter | digits(low) | underscore) & high * 0x0002040810204081) >> 56 << i
	}
	return mask
}

// mix hashes two numbers to an odd one: never 0, which Table keeps for itself.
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
			if form := s.opt.form(hashWord(word), word); form != 0 {
				s.words = append(s.words, form)
			}
		}
	}
}
