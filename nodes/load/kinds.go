// Package load reads users' files into values.
package load

import "colieeflow/engine"

// Kinds lists the family's node kinds.
var Kinds = []engine.Kind{
	engine.Define("load.docs", Docs{LatestYear: 2026}),
	engine.Define("load.queries", Queries{}),
	engine.Define("load.labels", Labels{}),
	engine.Define("load.qrels", Qrels{}),
	engine.Define("load.vectors", Vectors{}),
	engine.Define("load.run", Run{}),
	engine.Define("load.fragments", Fragments{Group: "source"}),
	engine.Define("load.paragraphs", Paragraphs{}),
	engine.Define("load.paragraph_labels", ParagraphLabels{}),
	engine.Define("load.questions", Questions{Riteval: anyRiteval, Related: "question"}),
	engine.Define("load.given_articles", GivenArticles{Riteval: anyRiteval}),
	engine.Define("load.gold_articles", GoldArticles{Riteval: anyRiteval, Unknown: "error"}),
	engine.Define("load.gold_answers", GoldAnswers{Riteval: anyRiteval}),
	engine.Define("load.civil_code", CivilCode{}),
	engine.Define("load.torts", Torts{}),
	engine.Define("load.outcomes", Outcomes{}),
	engine.Define("load.pairs", Pairs{}),
}
