// Package text cleans and divides texts.
package text

import "colieeflow/engine"

// Kinds lists the family's node kinds.
var Kinds = []engine.Kind{
	engine.Define("text.passages", Passages{Words: 70}),
	engine.Define("text.chunks", Chunks{Words: 256}),
	engine.Define("text.windows", Windows{Before: 60, After: 100, Merge: 3}),
	engine.Define("text.drop_french", DropFrench{Lead: 4, Enabled: true}),
	engine.Define("text.propositions", propositionsDefaults),
	engine.Define("text.dates", Dates{}),
}
