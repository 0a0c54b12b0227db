package model

// Reading says how a reranker is shown a pair. Scoring and fine-tuning embed it.
type Reading struct {
	// Instruction replaces the role's, and fills {instruction} in its template.
	Instruction string `param:"instruction"`
	// QueryTokens is the most tokens that a local model reads of the query, and 0
	// sets no budget. If a pair still exceeds the role's max_length, its longer
	// side is cut. The template around the pair is never cut.
	QueryTokens int `param:"query_tokens" min:"0"`
	// DocumentTokens is the same for the candidate.
	DocumentTokens int `param:"document_tokens" min:"0"`
}

// Options returns the settings in the form that Score takes.
func (r Reading) Options(weights *Weights) ScoreOptions {
	return ScoreOptions{Instruction: r.Instruction, QueryTokens: r.QueryTokens, DocumentTokens: r.DocumentTokens, Weights: weights}
}
