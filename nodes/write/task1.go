package write

import (
	"context"
	"fmt"
	"strings"

	"colieeflow/engine"
	"colieeflow/nodes/internal/submission"
	"colieeflow/nodes/internal/textfile"
	"colieeflow/nodes/ir"
)

// Task1 writes the submission of Task 1 or Task 2, named task1.TAG or task2.TAG,
// with a line "query document tag" for each selected document.
type Task1 struct {
	// Selected is a ranking after its cutoff.
	Selected ir.Ranking `in:"selected"`

	// Tag names the run: 1 to 12 letters and digits.
	Tag string `param:"tag,required"`
	// Task is 1 or 2. In Task 2, a paragraph CASE/PARAGRAPH is written PARAGRAPH.
	Task int `param:"task" min:"1" max:"2"`
}

// Check implements engine.Checker.
func (n Task1) Check() error { return submission.CheckTag(n.Tag) }

// Run implements engine.Node.
func (n Task1) Run(ctx context.Context) (ir.Text, error) {
	var (
		b          strings.Builder
		unanswered []string
	)
	for _, l := range n.Selected.Lists {
		if len(l.Hits) == 0 {
			unanswered = append(unanswered, l.Query)
		}
		for _, h := range l.Hits {
			doc := h.ID
			if n.Task == 2 {
				doc = strings.TrimPrefix(doc, l.Query+"/")
			}
			if err := submission.WriteLine(&b, l.Query, doc, n.Tag); err != nil {
				return ir.Text{}, err
			}
		}
	}
	if len(unanswered) > 0 {
		engine.Notef(ctx, "the submission has no line for these queries, as nothing was selected: %s", textfile.Some(unanswered))
	}
	return ir.Text{Name: fmt.Sprintf("task%d.%s", n.Task, n.Tag), Data: b.String()}, nil
}
