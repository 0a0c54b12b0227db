package text

import (
	"context"
	"fmt"

	"colieeflow/engine"
	"colieeflow/nodes/internal/lex"
	"colieeflow/nodes/ir"
)

// Chunks cuts each text into pieces of about equal length, which keep its id.
// A Japanese or Chinese character counts as a word.
type Chunks struct {
	Docs ir.Docs `in:"docs"`

	// Words is the most that a chunk holds.
	Words int `param:"words" min:"1"`
	// Overlap is the number of words that a chunk shares with the next.
	Overlap int `param:"overlap" min:"0"`
	// Most keeps only the first chunks of each text; 0 keeps all.
	Most int `param:"most" min:"0"`
}

// Check implements engine.Checker.
func (n Chunks) Check() error {
	if n.Overlap >= n.Words {
		return fmt.Errorf("overlap (%d) must be less than words (%d)", n.Overlap, n.Words)
	}
	return nil
}

// Run implements engine.Node.
func (n Chunks) Run(ctx context.Context) (ir.Docs, error) {
	all, err := split(ctx, n.Docs, n.cut)
	if err != nil || n.Most == 0 {
		return all, err
	}
	var kept []ir.Doc
	ids, starts := all.Texts()
	for i := range ids {
		kept = append(kept, all.Items[starts[i]:min(starts[i+1], starts[i]+n.Most)]...)
	}
	if len(kept) < len(all.Items) {
		engine.Notef(ctx, "most: %d leaves out %d of %d chunks", n.Most, len(all.Items)-len(kept), len(all.Items))
	}
	return ir.Docs{Items: kept}, nil
}

// cut spreads the words evenly, since a last chunk of a few words would match
// too easily once its vector is normalised.
func (n Chunks) cut(doc ir.Doc, words []lex.Span) []ir.Doc {
	span := max(len(words)-n.Overlap, 1)
	chunks := make([]ir.Doc, (span-1)/(n.Words-n.Overlap)+1)
	for i := range chunks {
		chunks[i] = piece(doc, words[i*span/len(chunks):min((i+1)*span/len(chunks)+n.Overlap, len(words))])
	}
	return chunks
}
