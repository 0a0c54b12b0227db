package load

import (
	"context"

	"colieeflow/engine"
	"colieeflow/nodes/ir"
)

// GoldAnswers reads the right Yes or No of each Task 3 or Task 4 question.
type GoldAnswers struct {
	// File is a file or a folder whose pairs have a label, as for load.questions,
	// or an answer key with a question's id and Y or N on each line.
	File engine.NamedPath `param:"file,required,labels,text"`
	Riteval
}

// Run implements engine.Node.
func (n GoldAnswers) Run(ctx context.Context) (ir.Answers, error) {
	pairs, err := n.pairs(ctx, n.File)
	if err != nil {
		return ir.Answers{}, err
	}
	items := make([]ir.Answer, len(pairs))
	for i, p := range pairs {
		if p.Label == "" {
			return ir.Answers{}, engine.BadInput(p.File, p.Line, "question %s has no label: is this a test file?", p.ID)
		}
		items[i] = ir.Answer{Query: p.ID, Yes: p.Label == "Y"}
	}
	return ir.NewAnswers(items), nil
}
