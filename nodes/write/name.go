package write

import (
	"fmt"
	"strings"

	"colieeflow/nodes/internal/submission"
)

// fileName names a run file of Task 3 or 4: YEAR.NAME.TAG, or NAME.TAG with no year.
func fileName(year, name, tag string) (string, error) {
	if year != "" {
		name = strings.ToUpper(year) + "." + name
	}
	if submission.CheckColumn(name) != nil || strings.ContainsAny(name, `/\:`) || strings.HasPrefix(name, ".") {
		return "", fmt.Errorf("%q cannot start the name of a submission", name)
	}
	return name + "." + tag, submission.CheckTag(tag)
}
