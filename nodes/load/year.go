package load

import (
	"strconv"
	"strings"
)

const earliestYear = 1800

// largestYear returns the largest plausible year in text, or 0.
func largestYear(text string, latest int) int {
	best := 0
	// Any four digits in a row cover a position that is a multiple of four.
	for i := 0; i < len(text); i += 4 {
		if !digitAt(text, i) {
			continue
		}
		start, end := i, i
		for digitAt(text, start-1) {
			start--
		}
		for digitAt(text, end) {
			end++
		}
		if end-start == 4 {
			year, _ := strconv.Atoi(text[start:end])
			if year > best && year >= earliestYear && year <= latest && standsAsYear(text, start, end) {
				best = year
			}
		}
		i = (end - 1) &^ 3
	}
	return best
}

// standsAsYear rules out codes (SC2013), dockets (IMM-2013-04) and sums ($2013).
func standsAsYear(text string, start, end int) bool {
	before := text[:start]
	docket := strings.HasSuffix(before, "-") && letterAt(text, start-2) && strings.HasPrefix(text[end:], "-")
	return !letterAt(text, start-1) && !letterAt(text, end) && !docket && !strings.HasSuffix(before, "$")
}

func digitAt(text string, i int) bool { return i >= 0 && i < len(text) && text[i]-'0' < 10 }

func letterAt(text string, i int) bool { return i >= 0 && i < len(text) && (text[i]|0x20)-'a' < 26 }
