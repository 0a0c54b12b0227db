// Package eval scores predictions against labels.
package eval

import "colieeflow/engine"

// Kinds lists the family's node kinds.
var Kinds = []engine.Kind{
	engine.Define("eval.fallbacks", Fallbacks{}),
	engine.Define("eval.routes", Routes{}),
}
