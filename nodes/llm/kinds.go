// Package llm asks language models, reads their replies and counts votes.
package llm

import "colieeflow/engine"

// Kinds lists the family's node kinds.
var Kinds = []engine.Kind{
}
