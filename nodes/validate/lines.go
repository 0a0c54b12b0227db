package validate

import (
	"context"
	"io"
	"os"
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
func (c *checker) rows(ctx context.Context, form ...string) (rows []row, tag string, err error) {
	text, err := c.read(ctx)
	if err != nil {
		return nil, "", err
	}
	for n, line := range textfile.Lines(text) {
		columns := strings.Fields(line)
		switch {
		case slices.ContainsFunc(columns, func(s string) bool { return submission.CheckColumn(s) != nil }):
			c.problemf(n, "the line has a character that is not printable ASCII")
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
	return rows, tag, nil
}

// read returns the text of a submission that must be ASCII.
func (c *checker) read(ctx context.Context) (string, error) {
	text, err := textfile.Read(ctx, c.File)
	if startsOutsideASCII(c.File) && (text == "" || text[0] <= '~') {
		c.problemf(1, "the file starts with a byte order mark: save it as ASCII")
	}
	return text, err
}

// startsOutsideASCII finds the byte order mark that textfile.Read hides.
func startsOutsideASCII(path string) bool {
	f, err := os.Open(path)
	if err != nil {
		return false
	}
	defer f.Close()
	var first [1]byte
	_, err = io.ReadFull(f, first[:])
	return err == nil && first[0] > '~'
}

// covers records a problem unless every one of queries was answered.
func (c *checker) covers(queries []string, answered map[string]bool) {
	missing := slices.DeleteFunc(slices.Clone(queries), func(q string) bool { return answered[q] })
	if len(missing) > 0 {
		c.problemf(0, "%d of %d queries have no line: %s", len(missing), len(queries), textfile.Some(missing))
	}
}
