package validate

import (
	"iter"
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
	for n, line := range c.asciiLines() {
		columns := strings.Fields(line)
		switch {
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

// asciiLines yields the lines that are not blank, and records a problem in place
// of each that has anything but printable ASCII and tabs.
func (c *checker) asciiLines() iter.Seq2[int, string] {
	return func(yield func(int, string) bool) {
		for i, line := range strings.Split(c.text, "\n") {
			if strings.ContainsFunc(line, func(r rune) bool { return r > '~' || r < ' ' && r != '\t' }) {
				c.problemf(i+1, "the line has a character that is not ASCII, or not printable")
			} else if strings.TrimSpace(line) != "" && !yield(i+1, line) {
				return
			}
		}
	}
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
