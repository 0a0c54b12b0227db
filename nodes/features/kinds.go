// Package features describes queries and candidates as rows of numbers.
package features

import "colieeflow/engine"

// Kinds lists the family's node kinds.
var Kinds = []engine.Kind{
	engine.Define("features.rankings", Rankings{Group: "score"}),
	engine.Define("features.join", Join{}),
	engine.Define("features.queries", Queries{Top: 10}),
	engine.Define("features.paragraphs", Paragraphs{}),
	engine.Define("features.articles", Articles{}),
	engine.Define("features.entailment", Entailment{Buckets: 128}),
	engine.Define("features.fit_corpus", FitCorpus{}),
	engine.Define("features.propositions", Propositions{Passage: 150}),
	engine.Define("features.quotations", Quotations{}),
	engine.Define("features.overlap", Overlap{Ends: 500}),
	engine.Define("features.vectors", Vectors{Group: "semantic", Name: "dense"}),
	engine.Define("features.legal", legalDefaults),
}
