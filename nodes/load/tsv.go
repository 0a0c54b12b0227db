package load

import (
	"encoding/csv"
	"errors"
	"io"
	"slices"
	"strings"

	"colieeflow/nodes/internal/textfile"
)

type tableRow struct {
	line  int
	cells []string
}

// tsvRows returns the rows that are not blank. A spreadsheet quotes every cell
// that holds a quote, so one stray quote shows that the file uses no quoting.
func tsvRows(text string) (rows []tableRow) {
	r := csv.NewReader(strings.NewReader(text))
	r.Comma, r.FieldsPerRecord = '\t', -1
	for {
		cells, err := r.Read()
		if errors.Is(err, io.EOF) {
			return rows
		}
		if err != nil || slices.ContainsFunc(cells, swallowsRow) {
			break
		}
		if slices.ContainsFunc(cells, func(c string) bool { return strings.TrimSpace(c) != "" }) {
			line, _ := r.FieldPos(0)
			rows = append(rows, tableRow{line, cells})
		}
	}
	rows = nil
	for n, line := range textfile.Lines(text) {
		rows = append(rows, tableRow{n, strings.Split(line, "\t")})
	}
	return rows
}

// swallowsRow reports whether a cell runs from a quote that opens one text to a
// quote that ends a later one.
func swallowsRow(cell string) bool {
	_, later, _ := strings.Cut(cell, "\n")
	return strings.Contains(later, "\t")
}
