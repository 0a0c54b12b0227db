package validate

import (
	"cmp"
	"context"
	"fmt"
	"path/filepath"
	"slices"

	"colieeflow/engine"
	"colieeflow/nodes/internal/tortfile"
	"colieeflow/nodes/load"
)

func pilot(ctx context.Context, c *checker) error {
	file, err := c.path(c.Queries, cmp.Or(c.Split, "test")+".jsonl")
	if err != nil {
		return err
	}
	cases, err := load.Torts{File: engine.Path(file)}.Run(ctx)
	if err != nil {
		return err
	}
	records, err := tortfile.ReadEach(ctx, c.File, func(r *tortfile.Record) (*tortfile.Record, error) { return r, nil })
	if err != nil {
		return err
	}
	if err := tortfile.CheckFileName(filepath.Base(c.File), file); err != nil {
		c.problemf(0, "%w", err)
	}
	answered, claims := map[string]bool{}, 0
	for _, r := range records {
		answered[r.ID] = true
		want, known := cases.Find(r.ID)
		switch got, err := r.Tort(); {
		case err != nil:
			c.Problems = append(c.Problems, err)
		case !known:
			c.problemf(r.Line, "%s is not one of the cases", r.ID)
		case !slices.Equal(got.Facts, want.Facts) || !slices.Equal(got.Claims, want.Claims):
			c.problemf(r.Line, "the facts or claims differ from those of case %s in %s", r.ID, filepath.Base(file))
		}
		outcome, err := r.Outcome()
		if err != nil {
			c.Problems = append(c.Problems, err)
		}
		claims += len(outcome.Claims)
	}
	var ids []string
	for _, t := range cases.Cases {
		ids = append(ids, t.ID)
	}
	c.covers(ids, answered)
	c.Summary = fmt.Sprintf("%d verdicts and %d claims", len(records), claims)
	return nil
}
