// Package fuse combines rankings.
package fuse

import "colieeflow/engine"

// Kinds lists the family's node kinds.
var Kinds = []engine.Kind{
	engine.Define("fuse.sum", Sum{Normalise: "none"}),
	engine.Define("fuse.rrf", RRF{K: 60}),
}
