package embed

import (
	"context"

	"colieeflow/nodes/ir"
	"colieeflow/nodes/model"
)

// Model embeds each text, or each piece of a text, with a neural model. The
// vectors have unit length. Whatever exceeds the model's length is cut and
// counted in a note, so split long texts with text.chunks first.
type Model struct {
	Docs ir.Docs `in:"docs"`

	// Model is a role in the models file.
	Model *model.Role `param:"model,required"`
	// Side picks the role's query_prefix or its document_prefix. To compare
	// questions with questions, use query for both.
	Side string `param:"side" enum:"document,query"`
	// Instruction tells an instruction-aware model what the search is for. It
	// replaces the role's, and fills {instruction} in the prefix.
	Instruction string `param:"instruction"`
}

// Run implements engine.Node.
func (n Model) Run(ctx context.Context) (ir.Vectors, error) {
	texts := make([]model.Text, len(n.Docs.Items))
	for i, item := range n.Docs.Items {
		texts[i] = model.Text{ID: item.ID, Text: item.Text}
	}
	e, err := n.Model.Embed(ctx, texts, model.EmbedOptions{Query: n.Side == "query", Instruction: n.Instruction})
	if err != nil {
		return ir.Vectors{}, err
	}
	ids, starts := n.Docs.Texts()
	return ir.Vectors{Space: e.Space, Dim: e.Dim, IDs: ids, Starts: starts, Data: e.Data}, nil
}
