package load

import (
	"context"
	"slices"

	"colieeflow/engine"
	"colieeflow/nodes/internal/textfile"
	"colieeflow/nodes/ir"
)

// Queries picks out the cases that a JSON file lists as queries. It reads only
// the ids, so a labels file serves as well and no label leaks through it.
type Queries struct {
	// Docs holds the cases, the queries among them.
	Docs ir.Docs `in:"docs"`

	// File is a JSON object with a key for each query, or a JSON list of ids.
	File engine.Path `param:"file,required,text"`
	// Limit keeps only this many queries, the first by id. 0 keeps all.
	Limit int `param:"limit" min:"0"`
}

// Run implements engine.Node.
func (n Queries) Run(ctx context.Context) (ir.Docs, error) {
	listed, err := QueryIDs(ctx, string(n.File))
	if err != nil {
		return ir.Docs{}, err
	}
	var ids []string
	for _, q := range listed {
		if n.Docs.Pieces(q.ID) == nil {
			return ir.Docs{}, unknownCase(string(n.File), q, n.Docs)
		}
		ids = append(ids, q.ID)
	}
	slices.Sort(ids)
	if ids = slices.Compact(ids); n.Limit > 0 {
		ids = ids[:min(n.Limit, len(ids))]
	}
	return n.Docs.Keep(func(id string) bool {
		_, ok := slices.BinarySearch(ids, id)
		return ok
	}), nil
}

// QueryIDs returns the queries that a labels or queries file lists, in its order.
func QueryIDs(ctx context.Context, path string) ([]Mention, error) {
	text, err := textfile.Read(ctx, path)
	if err != nil {
		return nil, err
	}
	items, err := textfile.Items(path, 1, text)
	if err != nil {
		return nil, err
	}
	if len(items) == 0 {
		return nil, engine.BadInput(path, 0, "the file lists no queries")
	}
	if startsWith(text, "[") {
		return mentionsIn(path, items)
	}
	listed := make([]Mention, len(items))
	for i, item := range items {
		listed[i] = Mention{textfile.ID(item.Key), item.Line}
	}
	return listed, nil
}
