// Package llm asks language models, reads their replies and counts votes.
package llm

import "colieeflow/engine"

// Kinds lists the family's node kinds.
var Kinds = []engine.Kind{
	engine.Define("llm.examples", Examples{K: 4, Earlier: true}),
	engine.Define("llm.prompt", Prompt{Each: "query"}),
	engine.Define("llm.ask", Ask{Expect: "answer", Samples: 1, Attempts: 3}),
	engine.Define("llm.read", Read{Fallback: "fail", Voting: majority}),
	engine.Define("llm.read_docs", ReadDocs{Fallback: "fail", Voting: majority}),
	engine.Define("llm.vote", Vote{Voting: majority}),
	engine.Define("llm.accepted", Accepted{}),
	engine.Define("llm.rules", Rules{}),
	engine.Define("llm.route", Route{}),
	engine.Define("llm.choose", Choose{}),
	engine.Define("llm.translate", Translate{Attempts: 3, MostLost: 0.02}),
}
