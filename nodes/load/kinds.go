// Package load reads users' files into values.
package load

import "colieeflow/engine"

// Kinds lists the family's node kinds.
var Kinds = []engine.Kind{
}
