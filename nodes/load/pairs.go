package load

import (
	"cmp"
	"context"
	"errors"
	"slices"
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
	// they conflict or 0 if not. A first row may name the columns.
	File engine.Path `param:"file"`
	// Usual is read when File is not set. Unlike File, it need not exist.
	Usual engine.Path `param:"usual,maybe"`
}

// Check implements engine.Checker.
func (n Pairs) Check() error {
	if n.File == "" && n.Otherwise == nil {
		return errors.New("file is needed, unless the input otherwise is connected")
	}
	return nil
}

var pairLabels = map[string]bool{"1": true, "1.0": true, "true": true, "0": false, "0.0": false, "false": false}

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
	var pairs ir.Pairs
	for i, row := range tsvRows(text) {
		cells := row.cells
		for j, cell := range cells {
			cells[j] = strings.TrimSpace(cell)
		}
		for len(cells) > 3 && cells[len(cells)-1] == "" {
			cells = cells[:len(cells)-1]
		}
		if len(cells) != 3 || slices.Contains(cells, "") {
			return pairs, engine.BadInput(path, row.line, "the line needs two arguments and a label, with a tab between each and the next")
		}
		conflict, ok := pairLabels[strings.ToLower(cells[2])]
		switch {
		case ok:
			pairs.Items = append(pairs.Items, ir.Pair{A: cells[0], B: cells[1], Conflict: conflict})
		case i > 0 || cells[2][0]-'0' < 10:
			return pairs, engine.BadInput(path, row.line, "the third column is %q, where 1 (conflict) or 0 is needed", cells[2])
		}
	}
	if len(pairs.Items) == 0 {
		return pairs, engine.BadInput(path, 0, "the file holds no pairs")
	}
	return pairs, nil
}
