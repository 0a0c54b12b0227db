// Package learn fits models and applies them.
package learn

import "colieeflow/engine"

// Kinds lists the family's node kinds.
var Kinds = []engine.Kind{
	engine.Define("learn.fit_mlp", FitMLP{Ranking: rankingDefaults, Hidden: []int{64, 32, 16}, Epochs: 100, Patience: 5, Batch: 256, Rate: 1e-3, Decay: 0.1}),
	engine.Define("learn.fit_trees", FitTrees{Ranking: rankingDefaults, Trees: 1000, Patience: 30, Depth: 4, Rate: 0.05, L2: 5, MinWeight: 1, RowShare: 0.8, FeatureShare: 0.5}),
	engine.Define("learn.score", Score{}),
	engine.Define("learn.fit_counts", FitCounts{Examples: rankingDefaults.Examples}),
	engine.Define("learn.counts", Counts{}),
	engine.Define("learn.fit_precedents", FitPrecedents{}),
	engine.Define("learn.precedents", Precedents{Power: 4}),
	engine.Define("learn.fit_answers", FitAnswers{L2: 1}),
	engine.Define("learn.answers", Answers{}),
	engine.Define("learn.triples", Triples{Negatives: 7, Margin: 0.02}),
	engine.Define("learn.fit_lora", fitLoRADefaults),
	engine.Define("learn.merge_lora", MergeLoRA{}),
	engine.Define("learn.fit_heads", fitHeadsDefaults),
}
