package load

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strconv"
	"strings"

	"colieeflow/engine"
	"colieeflow/nodes/internal/textfile"
	"colieeflow/nodes/ir"
)

// Pairs reads labelled pairs of arguments, from which an attack model learns.
type Pairs struct {
	// Otherwise is used, with a note, when there is no file to read.
	Otherwise *ir.Pairs `in:"otherwise,optional"`

	// File has three columns, separated by tabs: two arguments, and then 1 if
	// they conflict or 0 if not. Under a first row that names them t1, t2 and
	// type, they may stand in any order and among others.
	File engine.Path `param:"file,text"`
	// Usual is read when File is not set. Unlike File, it need not exist.
	Usual engine.Path `param:"usual,maybe,text"`
}

// Check implements engine.Checker.
func (n Pairs) Check() error {
	if n.File == "" && n.Otherwise == nil {
		return errors.New("file is needed, unless the input otherwise is connected")
	}
	return nil
}

// Run implements engine.Node.
func (n Pairs) Run(ctx context.Context) (ir.Pairs, error) {
	path := string(cmp.Or(n.File, n.Usual))
	if path == "" {
		engine.Notef(ctx, "there is no file of argument pairs, so %d other pairs stand in", len(n.Otherwise.Items))
		return *n.Otherwise, nil
	}
	text, err := textfile.Read(ctx, path)
	if err != nil {
		return ir.Pairs{}, err
	}
	return parsePairs(path, text)
}

func parsePairs(path, text string) (ir.Pairs, error) {
	rows, columns := tsvRows(text), []int{0, 1, 2}
	named := false
	if len(rows) > 0 {
		if found := placesOf(rows[0].cells, [][]string{{"t1"}, {"t2"}, {"type"}}); found != nil {
			rows, columns, named = rows[1:], found, true
		}
	}
	var pairs ir.Pairs
	for _, row := range rows {
		var cells [3]string
		for i, column := range columns {
			if column < len(row.cells) {
				cells[i] = strings.TrimSpace(row.cells[column])
			}
		}
		if slices.Contains(cells[:], "") || !named && strings.TrimSpace(strings.Join(row.cells[3:], "")) != "" {
			return pairs, engine.BadInput(path, row.line, "the line needs two arguments and a label, with a tab between each and the next")
		}
		conflict, err := strconv.ParseBool(strings.TrimSuffix(cells[2], ".0"))
		if err != nil {
			return pairs, engine.BadInput(path, row.line, "the label is %q, where 1 (conflict) or 0 is needed; a header row names t1, t2 and type", cells[2])
		}
		pairs.Items = append(pairs.Items, ir.Pair{A: cells[0], B: cells[1], Conflict: conflict})
	}
	if len(pairs.Items) == 0 {
		return pairs, engine.BadInput(path, 0, "the file holds no pairs")
	}
	return pairs, nil
}
