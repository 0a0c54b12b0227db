package load

import (
	"context"
	"fmt"

	"colieeflow/engine"
	"colieeflow/nodes/internal/statute"
	"colieeflow/nodes/ir"
)

// CivilCode reads the live articles of a code. An article's id is its number,
// such as 398-2, and its text starts with its caption, which is also the meta
// field "caption".
type CivilCode struct {
	// File is COLIEE's civil.xml, its English text file, or a law in e-Gov's XML.
	// The content tells which.
	File engine.Path `param:"file,required,text"`
	// Last drops the articles after this one. COLIEE's pool ends at 724-2, where
	// e-Gov's file goes on to family and succession.
	Last string `param:"last"`
}

// Check implements engine.Checker.
func (n CivilCode) Check() error {
	if _, ok := statute.Number(n.Last); !ok && n.Last != "" {
		return fmt.Errorf("last is %q, not an article number such as 724-2", n.Last)
	}
	return nil
}

// Run implements engine.Node.
func (n CivilCode) Run(ctx context.Context) (ir.Docs, error) {
	articles, err := statute.ReadCode(ctx, string(n.File))
	if err != nil {
		return ir.Docs{}, err
	}
	last, cut := statute.Number(n.Last)
	var items []ir.Doc
	for _, a := range articles {
		if !cut || statute.Compare(a.Number, last) <= 0 {
			items = append(items, ir.Doc{ID: a.Number, Text: a.Text(), Meta: map[string]string{"caption": a.Caption}})
		}
	}
	if len(items) == 0 {
		return ir.Docs{}, engine.BadInput(string(n.File), 0, "no article comes before %s", last)
	}
	return ir.NewDocs(items), nil
}
