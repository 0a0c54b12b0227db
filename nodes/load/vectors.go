package load

import (
	"context"
	"errors"
	"slices"
	"strings"

	"colieeflow/engine"
	"colieeflow/nodes/internal/textfile"
	"colieeflow/nodes/ir"
)

// Vectors reads embeddings that were made elsewhere. They are used as they are,
// so scale them to length 1 first if you want cosines. The cache keeps no copy:
// a step that needs them reads the file again.
type Vectors struct {
	// File is a NumPy .npy array with one vector in each row, of float32. float16
	// and float64 are converted.
	File engine.Path `param:"file,required"`
	// IDs is a text file with one id for each row. Rows that share an id are the
	// chunks of one text.
	IDs engine.Path `param:"ids,required,text"`
	// Space names the model that made the vectors. Loaded vectors can be compared
	// when they have the same space and dimension.
	Space string `param:"space"`
}

// OutputSize implements engine.Rereader.
func (n Vectors) OutputSize() int64 {
	f, h, err := openNPY(string(n.File))
	if err != nil {
		return 0
	}
	defer f.Close()
	return 4 * int64(h.rows) * int64(h.cols)
}

// Run implements engine.Node.
func (n Vectors) Run(ctx context.Context) (ir.Vectors, error) {
	text, err := textfile.Read(ctx, string(n.IDs))
	if err != nil {
		return ir.Vectors{}, err
	}
	var ids []string
	for line, id := range textfile.Lines(text) {
		if id = textfile.ID(id); id == "" || strings.Contains(id, "\t") {
			return ir.Vectors{}, engine.BadInput(string(n.IDs), line, "want one id on the line and nothing else")
		}
		ids = append(ids, id)
	}
	path := string(n.File)
	f, h, err := openNPY(path)
	if err != nil {
		return ir.Vectors{}, engine.BadInput(path, 0, "%w", err)
	}
	defer f.Close()
	if h.rows != len(ids) {
		return ir.Vectors{}, engine.BadInput(string(n.IDs), 0, "%d ids for the %d rows of %s: give one id a line, with no header", len(ids), h.rows, path)
	}

	v := ir.Vectors{Space: strings.TrimSpace("loaded " + n.Space), Dim: h.cols, Data: make([]float32, h.rows*h.cols)}
	places := arrange(&v, ids)
	err = h.read(ctx, f, func(row int) []float32 { return v.Data[places[row]*v.Dim:][:v.Dim] })
	if row, ok := errors.AsType[notFinite](err); ok {
		return ir.Vectors{}, engine.BadInput(path, 0, "row %d, counting from 0, of %s holds NaN or an infinite value", int(row), ids[row])
	} else if err != nil && ctx.Err() == nil {
		return ir.Vectors{}, engine.BadInput(path, 0, "%w", err)
	}
	return v, err
}

// arrange gives v its ids, sorted, and returns where each row of the file belongs.
func arrange(v *ir.Vectors, ids []string) (places []int) {
	order, places := make([]int, len(ids)), make([]int, len(ids))
	for row := range order {
		order[row] = row
	}
	slices.SortStableFunc(order, func(a, b int) int { return strings.Compare(ids[a], ids[b]) })
	for place, row := range order {
		if places[row] = place; place == 0 || ids[row] != ids[order[place-1]] {
			v.IDs, v.Starts = append(v.IDs, ids[row]), append(v.Starts, place)
		}
	}
	v.Starts = append(v.Starts, len(ids))
	return places
}
