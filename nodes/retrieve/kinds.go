// Package retrieve ranks a whole collection for each query.
package retrieve

import "colieeflow/engine"

// Kinds lists the family's node kinds.
var Kinds = []engine.Kind{
	engine.Define("retrieve.bm25", bm25Defaults),
	engine.Define("retrieve.maxsim", MaxSim{K: 200, Normalise: "none"}),
	engine.Define("retrieve.own", Own{}),
	engine.Define("retrieve.references", References{From: 3, Follow: "both", Weight: 0.5}),
}
