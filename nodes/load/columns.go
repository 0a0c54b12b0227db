package load

import (
	"iter"
	"slices"
	"strings"

	"colieeflow/nodes/internal/textfile"
)

// columnRows yields the columns of each line of a run or qrels file, with the
// line's number. It skips comments and a header row, and reuses the slice.
func columnRows(text string) iter.Seq2[int, []string] {
	return func(yield func(int, []string) bool) {
		var columns []string
		first := true
		for n, line := range textfile.Lines(text) {
			columns = columns[:0]
			for column := range strings.FieldsSeq(line) {
				columns = append(columns, strings.Trim(column, `"`))
			}
			if strings.HasPrefix(columns[0], "#") || strings.HasPrefix(columns[0], "/*") {
				continue
			}
			header := first && slices.Contains([]string{"qid", "query", "query_id", "query-id", "topic"}, strings.ToLower(columns[0]))
			if first = false; !header && !yield(n, columns) {
				return
			}
		}
	}
}
