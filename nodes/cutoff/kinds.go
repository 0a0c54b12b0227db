// Package cutoff decides how many documents each query returns.
package cutoff

import "colieeflow/engine"

// Kinds lists the family's node kinds.
var Kinds = []engine.Kind{
	engine.Define("cutoff.top", Top{K: 5}),
	engine.Define("cutoff.threshold", Threshold{}),
	engine.Define("cutoff.adaptive", Adaptive{Least: 1}),
	engine.Define("cutoff.best_query", BestQuery{Keep: 1}),
	engine.Define("cutoff.fit_odds", FitOdds{Depth: 50}),
	engine.Define("cutoff.odds", Odds{Least: 1}),
}
