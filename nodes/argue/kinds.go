// Package argue resolves conflicts between the claims of a case.
package argue

import "colieeflow/engine"

// Kinds lists the family's node kinds.
var Kinds = []engine.Kind{
}
