package write

import (
	"context"
	"fmt"
	"strconv"
	"strings"

	"colieeflow/nodes/internal/submission"
	"colieeflow/nodes/ir"
)

// Articles writes a Task 3 article file, named YEAR.NAME.TAG, with a line
// "question Q0 article rank score tag" for each of a question's articles, up to
// the 100 that COLIEE allows.
type Articles struct {
	// Ranking holds the selected articles, or all that were ranked.
	Ranking ir.Ranking `in:"ranking"`

	// Tag names the run: 1 to 12 letters and digits.
	Tag string `param:"tag,required"`
	// Year, such as H30, starts the file's name if it is set.
	Year string `param:"year"`
	// Name was, up to 2025, task3 for the selected articles and task3-L for the top 100.
	Name string `param:"name"`
}

// Check implements engine.Checker.
func (n Articles) Check() error {
	_, err := fileName(n.Year, n.Name, n.Tag)
	return err
}

// Run implements engine.Node.
func (n Articles) Run(context.Context) (ir.Text, error) {
	var b strings.Builder
	for _, l := range n.Ranking.Lists {
		if len(l.Hits) == 0 {
			return ir.Text{}, fmt.Errorf("question %s has no article, and a submission needs one: give the cutoff a least of 1", l.Query)
		}
		for i, h := range l.Hits[:min(len(l.Hits), submission.MostArticles)] {
			if err := submission.WriteLine(&b, l.Query, "Q0", h.ID, strconv.Itoa(i+1), strconv.FormatFloat(h.Score, 'f', -1, 64), n.Tag); err != nil {
				return ir.Text{}, err
			}
		}
	}
	name, err := fileName(n.Year, n.Name, n.Tag)
	return ir.Text{Name: name, Data: b.String()}, err
}
