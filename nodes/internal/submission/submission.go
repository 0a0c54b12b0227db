// Package submission holds the rules that all of COLIEE's run files share.
package submission

import (
	"fmt"
	"regexp"
	"strings"

	"colieeflow/engine"
)

var tagPattern = regexp.MustCompile(`^[A-Za-z0-9]{1,12}$`)

// CheckTag returns an error unless tag can name a run.
func CheckTag(tag string) error {
	if !tagPattern.MatchString(tag) {
		return fmt.Errorf("the run tag %q must be 1 to 12 ASCII letters and digits", tag)
	}
	return nil
}

// CheckColumn returns an error unless text can be one column of a line.
func CheckColumn(text string) error {
	if text == "" || strings.ContainsFunc(text, func(r rune) bool { return r <= ' ' || r > '~' }) {
		return fmt.Errorf("%q cannot stand in a submission, whose columns are ASCII with no spaces", text)
	}
	return nil
}

// WriteLine adds one line to a run file. An id that cannot stand in it is a
// fault of the data.
func WriteLine(b *strings.Builder, columns ...string) error {
	for _, column := range columns {
		if err := CheckColumn(column); err != nil {
			return engine.BadInput("ids", 0, "%w: rename or remove what has this id", err)
		}
	}
	b.WriteString(strings.Join(columns, " "))
	b.WriteByte('\n')
	return nil
}
