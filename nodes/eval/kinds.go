// Package eval scores predictions against labels.
package eval

import "colieeflow/engine"

// Kinds lists the family's node kinds.
var Kinds = []engine.Kind{
	engine.Define("eval.fallbacks", Fallbacks{}),
	engine.Define("eval.routes", Routes{}),
	engine.Define("eval.selection", Selection{Average: "micro"}),
	engine.Define("eval.ranking", Ranking{Metrics: []string{"map", "mrr", "rprec", "p@5", "recall@200", "ndcg@10"}}),
	engine.Define("eval.pool", Pool{}),
	engine.Define("eval.judgments", Judgments{}),
	engine.Define("eval.conflicts", Conflicts{Threshold: 0.5}),
	engine.Define("eval.answers", Answers{}),
}
