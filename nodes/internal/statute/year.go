package statute

import (
	"regexp"
	"strconv"
	"strings"
)

var (
	yearName = regexp.MustCompile(`^([HR]?)([0-9]{1,4})$`)
	// eraStart holds the year before the first of Heisei and of Reiwa.
	eraStart = map[string]int{"H": 1988, "R": 2018}
)

// CalendarYear turns H30 or R01 into 2018 or 2019, and reads 2019 as it is. It
// returns 0 for anything else.
func CalendarYear(name string) int {
	m := yearName.FindStringSubmatch(strings.ToUpper(name))
	if m == nil || (m[1] == "") != (len(m[2]) == 4) {
		return 0
	}
	n, _ := strconv.Atoi(m[2])
	return eraStart[m[1]] + n
}
