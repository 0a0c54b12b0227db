package validate

import (
	"context"
	"fmt"
	"slices"

	"colieeflow/nodes/internal/textfile"
	"colieeflow/nodes/load"
)

func task1(ctx context.Context, c *checker) error {
	dir, err := c.path(c.Docs, "cases")
	if err != nil {
		return err
	}
	files, err := textfile.Files(dir, ".txt")
	if err != nil {
		return err
	}
	file, err := c.path(c.Queries, "queries.json", "labels.json")
	if err != nil {
		return err
	}
	queries, err := listedQueries(ctx, file)
	if err != nil {
		return err
	}
	pool := map[string]bool{}
	for _, f := range files {
		pool[f.ID] = true
	}
	c.pairs("case", queries, func(query, doc string) string {
		switch {
		case !pool[doc]:
			return fmt.Sprintf("case %s is not in the pool", doc)
		case doc == query:
			return fmt.Sprintf("query %s returns itself", query)
		}
		return ""
	})
	return nil
}

func listedQueries(ctx context.Context, file string) ([]string, error) {
	listed, err := load.QueryIDs(ctx, file)
	var ids []string
	for _, q := range listed {
		ids = append(ids, q.ID)
	}
	slices.Sort(ids)
	return slices.Compact(ids), err
}

// pairs checks a file of "query document tag" lines against the sorted queries.
// objection says why a query may not return a document, or is "".
func (c *checker) pairs(noun string, queries []string, objection func(query, doc string) string) {
	rows, tag := c.rows("query", noun, "tag")
	answered, seen := map[string]bool{}, map[[2]string]int{}
	for _, r := range rows {
		query, doc := textfile.ID(r.columns[0]), textfile.ID(r.columns[1])
		if _, ok := slices.BinarySearch(queries, query); !ok {
			c.problemf(r.line, "%s is not one of the queries", query)
		} else if first, ok := seen[[2]string{query, doc}]; ok {
			c.problemf(r.line, "the line repeats line %d", first)
			continue
		} else if why := objection(query, doc); why != "" {
			c.problemf(r.line, "%s", why)
		}
		answered[query], seen[[2]string{query, doc}] = true, r.line
	}
	c.covers(queries, answered)
	c.Summary = fmt.Sprintf("run %s, %d %ss for %d queries", tag, len(rows), noun, len(queries))
}
