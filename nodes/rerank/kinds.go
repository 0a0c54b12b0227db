// Package rerank rescores the candidates of a ranking.
package rerank

import "colieeflow/engine"

// Kinds lists the family's node kinds.
var Kinds = []engine.Kind{
	engine.Define("rerank.bm25", bm25Defaults),
	engine.Define("rerank.model", Model{Pairs: 3}),
	engine.Define("rerank.qrhead", qrHeadDefaults),
}
