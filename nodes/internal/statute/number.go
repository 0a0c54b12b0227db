// Package statute reads the files of Tasks 3 and 4, and finds article numbers in
// English and Japanese text. An article's id is its number in ASCII: "398-2".
package statute

import (
	"cmp"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/text/width"
)

const (
	numeral = `[0-9０-９〇一二三四五六七八九十百千]+`
	// The branch numbers of 第三百九十八条の二 follow the word for "article".
	japaneseNumber = `第` + numeral + `条(?:の` + numeral + `)*`
	englishNumber  = `[0-9]+(?:[-‐‑][0-9]+)*`
)

var (
	numerals    = regexp.MustCompile(numeral)
	wholeNumber = regexp.MustCompile(`^(?:` + japaneseNumber + `|(?i:article\s*)?[0-9]+(?:[-‐‑_][0-9]+)*)$`)

	kanjiDigits = map[rune]int{'〇': 0, '一': 1, '二': 2, '三': 3, '四': 4, '五': 5, '六': 6, '七': 7, '八': 8, '九': 9}
	kanjiUnits  = map[rune]int{'十': 10, '百': 100, '千': 1000}
)

// Number returns the id of an article written as "398-2", "398_2", "Article
// 398-2" or "第三百九十八条の二".
func Number(written string) (string, bool) {
	written = width.Fold.String(strings.TrimSpace(written))
	if !wholeNumber.MatchString(written) {
		return "", false
	}
	parts := numerals.FindAllString(written, -1)
	for i, part := range parts {
		n, ok := value(part)
		if !ok {
			return "", false
		}
		parts[i] = strconv.Itoa(n)
	}
	return strings.Join(parts, "-"), true
}

// value reads a numeral in digits, in kanji with units (三百五) or in kanji digit
// by digit (三〇五).
func value(written string) (int, bool) {
	const tooLarge = 1_000_000
	total, pending, lastUnit := 0, 0, tooLarge
	for _, r := range written {
		if unit, ok := kanjiUnits[r]; ok {
			if unit >= lastUnit || pending > 9 {
				return 0, false
			}
			total, pending, lastUnit = total+max(pending, 1)*unit, 0, unit
			continue
		}
		digit, ok := kanjiDigits[r]
		if !ok {
			digit = int(r - '0')
		}
		if pending = pending*10 + digit; pending >= lastUnit {
			return 0, false
		}
	}
	return total + pending, true
}

// Compare orders ids as a code does: 9, 9-2, 9-10, 10.
func Compare(a, b string) int {
	return slices.CompareFunc(strings.Split(a, "-"), strings.Split(b, "-"), func(x, y string) int {
		return cmp.Or(cmp.Compare(len(x), len(y)), strings.Compare(x, y))
	})
}
