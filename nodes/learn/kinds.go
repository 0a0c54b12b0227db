// Package learn fits models and applies them.
package learn

import "colieeflow/engine"

// Kinds lists the family's node kinds.
var Kinds = []engine.Kind{
	engine.Define("learn.fit_precedents", FitPrecedents{}),
	engine.Define("learn.precedents", Precedents{Power: 4}),
}
