package filter

import (
	"context"

	"colieeflow/nodes/internal/par"
	"colieeflow/nodes/ir"
)

// narrow returns the pool with only the candidates that pass. rule gives a
// query's test, which takes a position in pool.Docs.
func narrow(ctx context.Context, pool ir.Pool, rule func(query string) func(doc int) bool) (ir.Pool, error) {
	rows := make([]ir.PoolRow, len(pool.Rows))
	scratch := func() []bool { return make([]bool, len(pool.Docs)) }
	err := par.With(ctx, len(rows), scratch, func(allowed []bool, r int) error {
		row := pool.Rows[r]
		pass := rule(row.Query)
		for i := range allowed {
			allowed[i] = row.Has(i) && pass(i)
		}
		rows[r] = ir.NewPoolRow(row.Query, allowed)
		return nil
	})
	return ir.Pool{Docs: pool.Docs, Rows: rows}, err
}
