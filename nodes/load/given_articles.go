package load

import (
	"context"

	"colieeflow/engine"
	"colieeflow/nodes/internal/statute"
	"colieeflow/nodes/ir"
)

// GivenArticles reads the articles (<t1>) that come with each question: Task 4's
// input, and the context of a worked example. They are stored under the
// question's id, one piece for each article, with its number as the meta field
// "article".
type GivenArticles struct {
	// Code supplies the text of the articles that a simple file lists by number.
	Code *ir.Docs `in:"code,optional"`

	// File is a file or a folder, as for load.questions.
	File engine.NamedPath `param:"file,required,text"`
	Riteval
}

// Run implements engine.Node.
func (n GivenArticles) Run(ctx context.Context) (ir.Docs, error) {
	pairs, err := n.pairs(ctx, n.File)
	if err != nil {
		return ir.Docs{}, err
	}
	var items []ir.Doc
	for _, p := range pairs {
		if len(p.Articles) == 0 {
			return ir.Docs{}, engine.BadInput(p.File, p.Line, "question %s has no articles in <t1>: is this a Task 3 test file?", p.ID)
		}
		for _, a := range p.Articles {
			text, err := n.textOf(p, a)
			if err != nil {
				return ir.Docs{}, err
			}
			items = append(items, ir.Doc{ID: p.ID, Text: text, Meta: map[string]string{"article": a.Number}})
		}
	}
	return ir.NewDocs(items), nil
}

func (n GivenArticles) textOf(p statute.Pair, a statute.Article) (string, error) {
	if a.Body != "" {
		return a.Text(), nil
	}
	if n.Code == nil {
		return "", engine.BadInput(p.File, a.Line, "question %s lists article %s without its text: connect the Civil Code to the node's input code", p.ID, a.Number)
	}
	pieces := n.Code.Pieces(a.Number)
	if pieces == nil {
		return "", engine.BadInput(p.File, a.Line, "question %s needs article %s, which the code does not have", p.ID, a.Number)
	}
	return pieces[0].Text, nil
}
