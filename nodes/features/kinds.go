// Package features describes queries and candidates as rows of numbers.
package features

import "colieeflow/engine"

// Kinds lists the family's node kinds.
var Kinds = []engine.Kind{
}
