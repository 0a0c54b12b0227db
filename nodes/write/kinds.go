// Package write formats predictions as files.
package write

import "colieeflow/engine"

// Kinds lists the family's node kinds.
var Kinds = []engine.Kind{
	engine.Define("write.task1", Task1{Task: 1}),
	engine.Define("write.trec", TREC{Tag: "colieeflow"}),
	engine.Define("write.pilot", Pilot{}),
	engine.Define("write.explanations", Explanations{Format: "text"}),
	engine.Define("write.articles", Articles{Name: "task3"}),
	engine.Define("write.answers", Answers{Task: 4}),
	engine.Define("write.system", System{}),
	engine.Define("write.swift", Swift{QueryWords: 2500, DocumentWords: 2500}),
}
