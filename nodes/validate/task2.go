package validate

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"colieeflow/engine"
	"colieeflow/nodes/load"
)

func task2(ctx context.Context, c *checker) error {
	dir, err := c.path(c.Docs, "cases")
	if err != nil {
		return err
	}
	paragraphs, err := load.Paragraphs{Dir: engine.Path(dir)}.Run(ctx)
	if err != nil {
		return err
	}
	var queries []string
	for _, p := range paragraphs.Items {
		query, _, _ := strings.Cut(p.ID, "/")
		queries = append(queries, query)
	}
	slices.Sort(queries)
	queries = slices.Compact(queries)
	if c.Queries != "" {
		if queries, err = listedQueries(ctx, c.Queries); err != nil {
			return err
		}
	}
	c.pairs("paragraph", queries, func(query, doc string) string {
		if paragraphs.Pieces(query+"/"+doc) == nil {
			return fmt.Sprintf("case %s has no paragraph %s", query, doc)
		}
		return ""
	})
	return nil
}
