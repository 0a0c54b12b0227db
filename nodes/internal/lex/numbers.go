package lex

import (
	"iter"
	"math/bits"
)

// Numbers yields the start and the end of each run of ASCII digits.
func Numbers(text string) iter.Seq2[int, int] {
	return func(yield func(start, end int) bool) {
		for at := nextDigit(text, 0); at < len(text); at = nextDigit(text, at) {
			start := at
			for at < len(text) && text[at]-'0' < 10 {
				at++
			}
			if !yield(start, at) {
				return
			}
		}
	}
}

func nextDigit(text string, at int) int {
	for ; at+8 <= len(text); at += 8 {
		b := text[at : at+8]
		x := uint64(b[0]) | uint64(b[1])<<8 | uint64(b[2])<<16 | uint64(b[3])<<24 | uint64(b[4])<<32 | uint64(b[5])<<40 | uint64(b[6])<<48 | uint64(b[7])<<56
		if found := digits(x&^high) &^ x & high; found != 0 {
			return at + bits.TrailingZeros64(found)/8
		}
	}
	for at < len(text) && text[at]-'0' >= 10 {
		at++
	}
	return at
}

// digits sets the top bit of each of eight ASCII bytes that is a digit.
func digits(x uint64) uint64 { return (x + (0x80-'0')*ones) &^ (x + (0x7f-'9')*ones) }
