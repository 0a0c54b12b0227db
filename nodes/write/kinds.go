// Package write formats predictions as files.
package write

import "colieeflow/engine"

// Kinds lists the family's node kinds.
var Kinds = []engine.Kind{
}
