package ir

import (
	"encoding/json"
	"fmt"
	"io"
	"math"
	"strconv"
	"strings"
	"text/tabwriter"
)

// Features is a table with a row for each query and document, or with one row
// for each query.
type Features struct {
	// Names holds the columns, each written "group.name".
	Names  []string
	Blocks []Block
}

// A Block is one query's rows.
type Block struct {
	Query string
	// Docs names the rows. A table about queries alone has one row, named "".
	Docs []string
	// X holds the rows one after another.
	X []float32 `cbor:"-"`
}

func (b Block) id() string { return b.Query }

// Row returns the values of Docs[i].
func (b Block) Row(i int) []float32 {
	width := len(b.X) / len(b.Docs)
	return b.X[i*width : (i+1)*width]
}

// Find returns a query's rows.
func (f Features) Find(query string) (Block, bool) { return find(f.Blocks, query) }

// Keep implements engine.PerQuery.
func (f Features) Keep(keep func(string) bool) Features {
	return Features{Names: f.Names, Blocks: kept(f.Blocks, keep)}
}

// Join implements engine.PerQuery. Both tables have the same columns.
func (f Features) Join(other Features) Features {
	return Features{Names: f.Names, Blocks: joined(f.Blocks, other.Blocks)}
}

// Bulk implements engine.Bulky.
func (f *Features) Bulk() []any {
	blocks := make([]any, len(f.Blocks))
	for i := range f.Blocks {
		blocks[i] = &f.Blocks[i].X
	}
	return blocks
}

// FileName implements engine.Exporter.
func (Features) FileName(node string) string { return node + ".jsonl" }

// Export writes one JSON object for each row.
func (f Features) Export(w io.Writer) error {
	// A table can hold a hundred million numbers, which is too many for a map each row.
	quoted := func(text string) []byte {
		b, _ := json.Marshal(text) // a string cannot fail
		return b
	}
	keys := make([][]byte, len(f.Names))
	for j, name := range f.Names {
		keys[j] = append(quoted(name), ':')
	}
	var line []byte
	for _, b := range f.Blocks {
		for i, doc := range b.Docs {
			if line = append(append(line[:0], `{"query":`...), quoted(b.Query)...); doc != "" {
				line = append(append(line, `,"doc":`...), quoted(doc)...)
			}
			line = append(line, `,"features":{`...)
			for j, x := range b.Row(i) {
				if !(math.Abs(float64(x)) <= math.MaxFloat32) {
					return fmt.Errorf("query %s, document %q: the feature %s is %v", b.Query, doc, f.Names[j], x)
				}
				if j > 0 {
					line = append(line, ',')
				}
				line = strconv.AppendFloat(append(line, keys[j]...), float64(x), 'g', -1, 32)
			}
			line = append(line, "}}\n"...)
			if _, err := w.Write(line); err != nil {
				return err
			}
		}
	}
	return nil
}

// Show prints each query's first rows, or all when there is only one query.
func (f Features) Show(w io.Writer) error {
	fmt.Fprintf(w, "%d queries, %d features\n", len(f.Blocks), len(f.Names))
	table := tabwriter.NewWriter(w, 0, 0, 2, ' ', 0)
	fmt.Fprintf(table, "query\tdoc\t%s\n", strings.Join(f.Names, "\t"))
	for _, b := range f.Blocks {
		for i, doc := range b.Docs {
			if i == 3 && len(f.Blocks) > 1 {
				break
			}
			fmt.Fprintf(table, "%s\t%s", b.Query, doc)
			for _, x := range b.Row(i) {
				fmt.Fprintf(table, "\t%.4g", x)
			}
			fmt.Fprintln(table)
		}
	}
	return table.Flush()
}
