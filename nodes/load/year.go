package load

import (
	"strconv"
	"strings"

	"colieeflow/nodes/internal/lex"
)

const earliestYear = 1800

// largestYear returns the largest plausible year in text, or 0.
func largestYear(text string, latest int) int {
	best := 0
	for start, end := range lex.Numbers(text) {
		if end-start != 4 {
			continue
		}
		if year, _ := strconv.Atoi(text[start:end]); year > best && year >= earliestYear && year <= latest && standsAsYear(text, start, end) {
			best = year
		}
	}
	return best
}

// standsAsYear rules out codes (SC2013), dockets (IMM-2013-04) and sums ($2013).
func standsAsYear(text string, start, end int) bool {
	before := text[:start]
	docket := strings.HasSuffix(before, "-") && letterAt(text, start-2) && strings.HasPrefix(text[end:], "-")
	return !letterAt(text, start-1) && !letterAt(text, end) && !docket && !strings.HasSuffix(before, "$")
}

func letterAt(text string, i int) bool { return i >= 0 && i < len(text) && (text[i]|0x20)-'a' < 26 }
