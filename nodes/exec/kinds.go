// Package exec runs users' own programs as steps.
package exec

import "colieeflow/engine"

// Kinds lists the family's node kinds.
var Kinds = []engine.Kind{
	engine.Define("exec.text", Text{}),
}
