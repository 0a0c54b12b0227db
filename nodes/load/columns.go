package load

import (
	"fmt"
	"iter"
	"math"
	"slices"
	"strconv"
	"strings"

	"colieeflow/nodes/internal/textfile"
)

// The names that common toolkits give to the columns of runs and qrels, best first.
var (
	queryColumns = []string{"qid", "query_id", "query-id", "topic", "query"}
	docColumns   = []string{"docno", "doc_id", "corpus-id", "corpus_id", "docid", "document", "doc"}
	scoreColumns = []string{"score", "relevance", "label", "grade", "rel"}
	// A table of judged results has both a score and a label.
	gradeColumns = []string{"relevance", "label", "grade", "rel", "score"}
)

// columnRows yields the columns of each line of a run or qrels file, with the
// line's number. It skips comments and a header row. If the header has a name
// from each of layout, the rows are rearranged to that layout.
func columnRows(text string, layout ...[]string) iter.Seq2[int, []string] {
	return func(yield func(int, []string) bool) {
		var (
			columns []string // reused
			places  []int
			first   = true
			split   = strings.FieldsSeq
		)
		for n, line := range textfile.Lines(text) {
			columns = columns[:0]
			for column := range split(line) {
				columns = append(columns, unquoted(column))
			}
			if strings.HasPrefix(columns[0], "#") || strings.HasPrefix(columns[0], "/*") {
				continue
			}
			if first {
				first = false
				if isHeader(columns) {
					// A data frame's cells may be empty or hold spaces.
					if places = placesOf(columns, layout); places != nil && strings.Contains(line, "\t") {
						split = func(s string) iter.Seq[string] { return strings.SplitSeq(s, "\t") }
						places = placesOf(slices.Collect(split(line)), layout)
					}
					continue
				}
			}
			if !yield(n, rearranged(columns, places)) {
				return
			}
		}
	}
}

func unquoted(cell string) string {
	return strings.TrimSuffix(strings.TrimPrefix(strings.TrimSpace(cell), `"`), `"`)
}

// isHeader asks for two names, because a run's tag could be "query".
func isHeader(row []string) bool {
	return placesOf(row, [][]string{queryColumns, docColumns}) != nil || placesOf(row[:1], [][]string{queryColumns}) != nil
}

// placesOf finds each column of layout in a header, or returns nil.
func placesOf(header []string, layout [][]string) []int {
	places := make([]int, len(layout))
	for i, names := range layout {
		for _, name := range names {
			places[i] = slices.IndexFunc(header, func(cell string) bool { return strings.EqualFold(unquoted(cell), name) })
			if places[i] >= 0 {
				break
			}
		}
		if places[i] < 0 {
			return nil
		}
	}
	return places
}

// rearranged returns no columns at all for a row that lacks one of places.
func rearranged(columns []string, places []int) []string {
	if places == nil {
		return columns
	}
	row := make([]string, len(places))
	for i, place := range places {
		if place >= len(columns) || columns[place] == "" {
			return nil
		}
		row[i] = columns[place]
	}
	return row
}

// wholeNumber also reads 1.0, which is how a data frame writes 1.
func wholeNumber(text string) (int, bool) {
	x, err := strconv.ParseFloat(text, 64)
	return int(x), err == nil && x == math.Trunc(x) && math.Abs(x) <= math.MaxInt32
}

// columnCount describes a row that has the wrong number of columns.
func columnCount(row []string) string {
	switch len(row) {
	case 0:
		return "no value under one of the header's names"
	case 1:
		return fmt.Sprintf("the one column %.40q", row[0])
	}
	return fmt.Sprintf("%d columns", len(row))
}
