// Package learn fits models and applies them.
package learn

import "colieeflow/engine"

// Kinds lists the family's node kinds.
var Kinds = []engine.Kind{
	engine.Define("learn.fit_precedents", FitPrecedents{}),
	engine.Define("learn.precedents", Precedents{Power: 4}),
	engine.Define("learn.fit_answers", FitAnswers{L2: 1}),
	engine.Define("learn.answers", Answers{}),
}
