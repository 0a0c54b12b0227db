// Package embed turns texts into vectors.
package embed

import "colieeflow/engine"

// Kinds lists the family's node kinds.
var Kinds = []engine.Kind{
	engine.Define("embed.fit_lsa", fitLSADefaults),
	engine.Define("embed.lsa", LSA{}),
	engine.Define("embed.model", Model{Side: "document"}),
}
