package validate

import (
	"slices"
	"strings"

	"colieeflow/nodes/internal/submission"
	"colieeflow/nodes/internal/textfile"
)

// A row is a well-formed line of a run file, without its tag.
type row struct {
	line    int
	columns []string
}

// rows reads a run file strictly: ASCII, one space between the columns that form
// names, and in the last of them one valid tag throughout.
func (c *checker) rows(form ...string) (rows []row, tag string) {
	faulty := c.checkASCII()
	for n, line := range textfile.Lines(c.text) {
		columns := strings.Fields(line)
		switch {
		case faulty[n]:
			continue
		case len(columns) != len(form):
			c.problemf(n, "the line has %d columns, where %q has %d", len(columns), strings.Join(form, " "), len(form))
			continue
		case line != strings.Join(columns, " "):
			c.problemf(n, "columns need one space between them, and none at either end")
		}
		last := len(columns) - 1
		if tag == "" {
			tag = columns[last]
			if err := submission.CheckTag(tag); err != nil {
				c.problemf(n, "%w", err)
			}
		} else if columns[last] != tag {
			c.problemf(n, "the run tag is %q here and %q above", columns[last], tag)
		}
		rows = append(rows, row{n, columns[:last]})
	}
	return rows, tag
}

// checkASCII records a problem for each line that has anything but printable
// ASCII and tabs, and returns their numbers.
func (c *checker) checkASCII() map[int]bool {
	faulty := map[int]bool{}
	for i, line := range strings.Split(c.text, "\n") {
		if strings.ContainsFunc(line, func(r rune) bool { return r > '~' || r < ' ' && r != '\t' }) {
			c.problemf(i+1, "the line has a character that is not ASCII, or not printable")
			faulty[i+1] = true
		}
	}
	return faulty
}

func (c *checker) firstLine() string {
	line, _, _ := strings.Cut(strings.TrimSpace(c.text), "\n")
	return line
}

// covers records a problem unless every one of queries was answered.
func (c *checker) covers(queries []string, answered map[string]bool) {
	missing := slices.DeleteFunc(slices.Clone(queries), func(q string) bool { return answered[q] })
	if len(missing) > 0 {
		c.problemf(0, "%d of %d queries have no line: %s", len(missing), len(queries), textfile.Some(missing))
	}
}
