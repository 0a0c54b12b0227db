package write

import (
	"cmp"
	"context"
	"fmt"
	"strings"

	"colieeflow/nodes/internal/submission"
	"colieeflow/nodes/ir"
)

// Answers writes the Yes/No file of Task 3 or Task 4, named YEAR.NAME.TAG, with
// a line "question Y tag" or "question N tag" for each question.
type Answers struct {
	Answers ir.Answers `in:"answers"`
	// Queries holds the questions, each of which must have an answer.
	Queries ir.Docs `in:"queries"`

	// Tag names the run: 1 to 12 letters and digits.
	Tag string `param:"tag,required"`
	// Task is 3 or 4.
	Task int `param:"task" min:"3" max:"4"`
	// Year, such as H30, starts the file's name if it is set.
	Year string `param:"year"`
	// Name is by default task3-QA or task4.
	Name string `param:"name"`
}

func (n Answers) fileName() (string, error) {
	return fileName(n.Year, cmp.Or(n.Name, map[int]string{3: "task3-QA", 4: "task4"}[n.Task]), n.Tag)
}

// Check implements engine.Checker.
func (n Answers) Check() error {
	_, err := n.fileName()
	return err
}

// Run implements engine.Node.
func (n Answers) Run(context.Context) (ir.Text, error) {
	var b strings.Builder
	ids, _ := n.Queries.Texts()
	for _, id := range ids {
		a, ok := n.Answers.Find(id)
		if !ok {
			return ir.Text{}, fmt.Errorf("question %s has no answer", id)
		}
		if err := submission.WriteLine(&b, id, ir.YN(a.Yes), n.Tag); err != nil {
			return ir.Text{}, err
		}
	}
	name, err := n.fileName()
	return ir.Text{Name: name, Data: b.String()}, err
}
