// Package cutoff decides how many documents each query returns.
package cutoff

import "colieeflow/engine"

// Kinds lists the family's node kinds.
var Kinds = []engine.Kind{
}
