// Package load reads users' files into values.
package load

import "colieeflow/engine"

// Kinds lists the family's node kinds.
var Kinds = []engine.Kind{
	engine.Define("load.docs", Docs{LatestYear: 2026}),
	engine.Define("load.queries", Queries{}),
	engine.Define("load.labels", Labels{}),
	engine.Define("load.qrels", Qrels{}),
	engine.Define("load.run", Run{}),
	engine.Define("load.fragments", Fragments{Group: "base_case"}),
	engine.Define("load.paragraphs", Paragraphs{}),
	engine.Define("load.paragraph_labels", ParagraphLabels{}),
}
