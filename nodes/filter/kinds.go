// Package filter rules candidates out before retrieval.
package filter

import "colieeflow/engine"

// Kinds lists the family's node kinds.
var Kinds = []engine.Kind{
	engine.Define("filter.earlier", Earlier{Enabled: true}),
	engine.Define("filter.all", All{}),
	engine.Define("filter.year", Year{Enabled: true}),
	engine.Define("filter.drop_queries", DropQueries{Enabled: true}),
	engine.Define("filter.without", Without{Enabled: true}),
	engine.Define("filter.fold_pool", FoldPool{Seed: 1}),
}
