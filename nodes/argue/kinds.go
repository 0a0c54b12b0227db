// Package argue judges tort cases: it assesses their claims, finds the conflicts
// between them and resolves those.
package argue

import "colieeflow/engine"

// Kinds lists the family's node kinds.
var Kinds = []engine.Kind{
	engine.Define("argue.opposed_pairs", OpposedPairs{PerCase: 4, Seed: 1}),
	engine.Define("argue.add_unrelated", AddUnrelated{Ratio: 1, Seed: 1}),
	engine.Define("argue.pair_cases", PairCases{}),
	engine.Define("argue.resolve", Resolve{Threshold: 0.5, K: 5, Vote: 0.5, Tie: "defendant"}),
	engine.Define("argue.party_rule", PartyRule{Ratio: 1.5}),
	engine.Define("argue.fit_ngram_judge", FitNgramJudge{NgramSettings: ngramDefaults}),
	engine.Define("argue.ngram_judge", NgramJudge{}),
	engine.Define("argue.fit_ngram_attacks", FitNgramAttacks{NgramSettings: ngramDefaults}),
	engine.Define("argue.ngram_attacks", NgramAttacks{}),
	engine.Define("argue.fit_judge", judgeDefaults),
	engine.Define("argue.judge", Judge{}),
	engine.Define("argue.fit_attacks", attackDefaults),
	engine.Define("argue.attacks", Attacks{}),
}
