package features

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"colieeflow/nodes/internal/par"
	"colieeflow/nodes/ir"
)

// Join puts tables side by side. The first gives the rows, and each other must
// have them all; a table with one row for each query is repeated on each of
// that query's rows.
type Join struct {
	Tables []ir.Features `in:"tables"`

	// Drop lists the groups, or the columns written group.name, to leave out.
	Drop []string `param:"drop"`
	// Centre subtracts from each column its mean over a query's first so many rows,
	// so that a candidate is judged against its strongest rivals. A column that is
	// the same for all of a query's rows then becomes 0. With 0, nothing is subtracted.
	Centre int `param:"centre" min:"0"`
}

// Check implements engine.Checker.
func (n Join) Check() error {
	if len(n.Tables) == 0 {
		return errors.New("tables needs at least one table")
	}
	return nil
}

// Run implements engine.Node.
func (n Join) Run(ctx context.Context) (ir.Features, error) {
	names, columns, err := n.columns()
	if err != nil {
		return ir.Features{}, err
	}
	out := ir.Features{Names: names, Blocks: make([]ir.Block, len(n.Tables[0].Blocks))}
	return out, par.For(ctx, len(out.Blocks), func(q int) error {
		first := n.Tables[0].Blocks[q]
		b := ir.Block{Query: first.Query, Docs: first.Docs, X: make([]float32, len(first.Docs)*len(names))}
		at := 0
		for t, table := range n.Tables {
			from, ok := table.Find(b.Query)
			if !ok {
				return fmt.Errorf("table %d lacks query %s", t+1, b.Query)
			}
			for i, doc := range b.Docs {
				j := i
				if len(from.Docs) == 1 && from.Docs[0] == "" {
					j = 0
				} else if i >= len(from.Docs) || from.Docs[i] != doc {
					j = slices.Index(from.Docs, doc)
				}
				if j < 0 {
					return fmt.Errorf("table %d lacks document %q of query %s: make all tables from one ranking, and list a table of pairs first", t+1, doc, b.Query)
				}
				row, source := b.Row(i)[at:], from.Row(j)
				for k, column := range columns[t] {
					row[k] = source[column]
				}
			}
			at += len(columns[t])
		}
		centre(b, min(n.Centre, len(b.Docs)))
		out.Blocks[q] = b
		return nil
	})
}

func centre(b ir.Block, rows int) {
	if rows == 0 {
		return
	}
	sums := make([]float64, len(b.Row(0)))
	for i, x := range b.X[:rows*len(sums)] {
		sums[i%len(sums)] += float64(x)
	}
	for row := range slices.Chunk(b.X, len(sums)) {
		for j, sum := range sums {
			row[j] -= float32(sum / float64(rows))
		}
	}
}

// columns returns the names that are kept, and their places in each table.
func (n Join) columns() (names []string, columns [][]int, err error) {
	var all, groups []string
	columns = make([][]int, len(n.Tables))
	for t, table := range n.Tables {
		for i, name := range table.Names {
			group, _, _ := strings.Cut(name, ".")
			if all = append(all, name); !slices.Contains(groups, group) {
				groups = append(groups, group)
			}
			if !slices.Contains(n.Drop, group) && !slices.Contains(n.Drop, name) {
				names, columns[t] = append(names, name), append(columns[t], i)
			}
		}
	}
	for _, drop := range n.Drop {
		if !slices.Contains(groups, drop) && !slices.Contains(all, drop) {
			return nil, nil, fmt.Errorf("drop: no group or column is named %q; the groups are %s", drop, strings.Join(groups, ", "))
		}
	}
	if len(names) == 0 {
		return nil, nil, errors.New("drop leaves no column")
	}
	return names, columns, distinct(names)
}

func distinct(names []string) error {
	seen := map[string]bool{}
	for _, name := range names {
		if seen[name] {
			return fmt.Errorf("the name %s is used twice", name)
		}
		seen[name] = true
	}
	return nil
}
