package load

import (
	"context"

	"colieeflow/engine"
	"colieeflow/nodes/internal/statute"
	"colieeflow/nodes/ir"
)

// Questions reads the statements (<t2>) of Task 3 or Task 4, and nothing that
// answers them. A question's year is the one in its file's name. Related
// questions stay in one fold: the statements of one exam question, such as
// R05-01-A and R05-01-I, and a pair that a later year repeats.
type Questions struct {
	// File is an XML file of <pair> elements, or a folder of
	// riteval_YEAR_LANGUAGE.xml or simple_YEAR_LANGUAGE.xml files.
	File engine.NamedPath `param:"file,required,text"`
	Riteval
	// Related, when set to articles, also ties questions that quote the same
	// text, as those about one contract do. It does not suit a code of law, whose
	// articles would chain most questions together.
	Related string `param:"related" enum:"question,articles"`
}

// Run implements engine.Node.
func (n Questions) Run(ctx context.Context) (ir.Docs, error) {
	pairs, err := n.pairs(ctx, n.File)
	if err != nil {
		return ir.Docs{}, err
	}
	groups := statute.Groups(pairs, n.Related == "articles")
	items := make([]ir.Doc, len(pairs))
	for i, p := range pairs {
		if p.Statement == "" {
			return ir.Docs{}, engine.BadInput(p.File, p.Line, "question %s has no statement in <t2>", p.ID)
		}
		items[i] = ir.Doc{ID: p.ID, Text: p.Statement, Year: statute.CalendarYear(p.Year), Group: groups[i]}
	}
	return ir.NewDocs(items), nil
}
