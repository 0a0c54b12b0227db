// Package filter rules candidates out before retrieval.
package filter

import "colieeflow/engine"

// Kinds lists the family's node kinds.
var Kinds = []engine.Kind{
	engine.Define("filter.earlier", Earlier{Enabled: true}),
}
