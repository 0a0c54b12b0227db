package write

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"colieeflow/engine"
	"colieeflow/nodes/internal/submission"
	"colieeflow/nodes/ir"
	"colieeflow/nodes/model"
)

// System writes a run's block of SystemDescription.txt. Each model is listed with
// the name, homepage and released of its entry in the models file.
type System struct {
	// Task is the task's number.
	Task int `param:"task,required" min:"1" max:"4"`
	// Tag names the run: 1 to 12 letters and digits.
	Tag string `param:"tag,required"`
	// Models lists roles. By default it is all that the run's other outputs use.
	Models []*ModelCard `param:"models,used"`
	// Resources lists the data that the run uses beyond the task's own.
	Resources []string `param:"resources"`
	// Explanation says how the run works.
	Explanation string `param:"explanation,required"`
}

// A ModelCard is a role of which only the public description counts, so that
// describing a model neither loads it nor misses a corrected date.
type ModelCard struct {
	model.Role
}

// Identity implements engine.Role.
func (c *ModelCard) Identity(context.Context) ([]engine.Line, error) {
	return []engine.Line{{Name: "card", Value: c.line()}}, nil
}

func (c *ModelCard) line() string {
	return fmt.Sprintf("%s %s (%s)", cmp.Or(c.Name, c.String()), cmp.Or(c.Homepage, "HOMEPAGE"), cmp.Or(c.Released, "RELEASED"))
}

// Check implements engine.Checker.
func (n System) Check() error { return submission.CheckTag(n.Tag) }

// Run implements engine.Node.
func (n System) Run(ctx context.Context) (ir.Text, error) {
	var models []string
	for _, card := range n.Models {
		if slices.Contains(models, card.line()) {
			continue
		}
		if models = append(models, card.line()); card.Homepage == "" || card.Released == "" {
			engine.Notef(ctx, "the description will not pass validate until %s has homepage and released in the models file", cmp.Or(card.Name, card.String()))
		}
	}
	list := func(lines []string) string { return cmp.Or(strings.Join(lines, "\n"), "none") }
	return ir.Text{Name: "SystemDescription.txt", Data: fmt.Sprintf("%s %d\n%s %s\n%s\n%s\n%s\n%s\n%s\n%s\n",
		submission.TaskHeading, n.Task, submission.TagHeading, n.Tag,
		submission.ModelsHeading, list(models),
		submission.ResourcesHeading, list(n.Resources),
		submission.ExplanationHeading, strings.TrimSpace(n.Explanation))}, nil
}
