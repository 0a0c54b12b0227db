package load

import (
	"context"
	"strings"

	"colieeflow/engine"
	"colieeflow/nodes/ir"
)

// ParagraphLabels reads the gold labels of Task 2, in either shape that
// load.labels takes, with the ids of load.paragraphs. A case or a paragraph
// that the folder lacks is an error.
type ParagraphLabels struct {
	// Docs comes from load.paragraphs.
	Docs ir.Docs `in:"docs"`

	// File is the JSON file.
	File engine.Path `param:"file,required,labels,text"`
}

// Run implements engine.Node.
func (n ParagraphLabels) Run(ctx context.Context) (ir.Labels, error) {
	path := string(n.File)
	entries, err := readLabelEntries(ctx, path)
	if err != nil {
		return ir.Labels{}, err
	}
	for _, e := range entries {
		own := n.Docs.Under(e.query.ID)
		if own == nil {
			return ir.Labels{}, engine.BadInput(path, e.query.Line, "there is no folder for case %q; leading zeros count", e.query.ID)
		}
		for i, m := range e.docs {
			prefix := e.query.ID + "/"
			if e.docs[i].ID = prefix + m.ID; n.Docs.Pieces(e.docs[i].ID) == nil {
				return ir.Labels{}, engine.BadInput(path, m.Line, "case %s has no paragraph %q: its %d paragraphs go from %s.txt to %s.txt", e.query.ID, m.ID+".txt",
					len(own), strings.TrimPrefix(own[0].ID, prefix), strings.TrimPrefix(own[len(own)-1].ID, prefix))
			}
		}
	}
	return labelsOf(entries), nil
}
