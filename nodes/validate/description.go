package validate

import (
	"cmp"
	"context"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"time"

	"colieeflow/engine"
	"colieeflow/nodes/internal/submission"
	"colieeflow/nodes/internal/textfile"
)

// DefaultCutoff is the day before which the models of Tasks 3 and 4 of 2026 must have been released.
const DefaultCutoff = "2025-07-15"

const mostRuns = 3

var (
	headings = []string{
		submission.TaskHeading, submission.TagHeading, submission.ModelsHeading, submission.ResourcesHeading, submission.ExplanationHeading,
	}
	modelLine = regexp.MustCompile(`^(\S.*?) +https?://\S+ +\(([^()]*)\)$`)
)

// A section is a heading of SystemDescription.txt with the text up to the next.
type section struct {
	heading string
	line    int
	body    []row
}

func (s section) text() string {
	var lines []string
	for _, r := range s.body {
		lines = append(lines, r.columns[0])
	}
	return strings.Join(lines, " ")
}

func (c *checker) isDescription() bool {
	return strings.HasPrefix(strings.ToLower(filepath.Base(c.File)), "systemdescription") || strings.HasPrefix(c.firstLine(), submission.TaskHeading)
}

// description checks SystemDescription.txt, which has one block for each run.
func description(_ context.Context, c *checker) error {
	cutoff, err := time.Parse(time.DateOnly, cmp.Or(c.Cutoff, DefaultCutoff))
	if err != nil {
		return engine.BadInput("--cutoff", 0, "%q is not a day such as %s", c.Cutoff, DefaultCutoff)
	}
	c.checkASCII()
	tags := map[string][]string{}
	for block := range slices.Chunk(c.sections(), len(headings)) {
		if !c.complete(block) {
			return nil
		}
		task, tag := block[0].text(), block[1].text()
		if err := submission.CheckTag(tag); err != nil {
			c.problemf(block[1].line, "%w", err)
		} else if slices.Contains(tags[task], tag) {
			c.problemf(block[1].line, "run %s is described twice", tag)
		}
		if tags[task] = append(tags[task], tag); len(tags[task]) == mostRuns+1 {
			c.problemf(block[0].line, "a team may send at most %d runs for a task", mostRuns)
		}
		if !strings.EqualFold(block[2].text(), "none") {
			c.models(block[2].body, cutoff, task == "3" || task == "4" || c.Cutoff != "")
		}
	}
	if len(tags[c.Task]) == 0 {
		c.problemf(0, "no run of task %s is described", c.Task)
	}
	c.Summary = "a description of " + strings.Join(tags[c.Task], ", ")
	return nil
}

func (c *checker) sections() []section {
	var sections []section
	for n, line := range textfile.Lines(c.text) {
		line = strings.TrimSpace(line)
		if i := slices.IndexFunc(headings, func(h string) bool { return strings.HasPrefix(line, h) }); i >= 0 {
			sections, line = append(sections, section{heading: headings[i], line: n}), strings.TrimSpace(line[len(headings[i]):])
		} else if len(sections) == 0 {
			sections = append(sections, section{line: n})
		}
		if last := &sections[len(sections)-1]; line != "" {
			last.body = append(last.body, row{n, []string{line}})
		}
	}
	return sections
}

// complete reports whether a block has every heading in order, each with text.
func (c *checker) complete(block []section) bool {
	for i, heading := range headings {
		if i == len(block) || block[i].heading != heading {
			c.problemf(block[min(i, len(block)-1)].line, "the heading %q, spelled so, is missing here", heading)
			return false
		}
		if len(block[i].body) == 0 {
			c.problemf(block[i].line, "nothing follows %q", heading)
			return false
		}
	}
	return true
}

func (c *checker) models(lines []row, cutoff time.Time, limited bool) {
	for _, r := range lines {
		m := modelLine.FindStringSubmatch(r.columns[0])
		if m == nil {
			c.problemf(r.line, `a model's line must read "NAME URL (YYYY-MM-DD)": give its role homepage and released in the models file`)
			continue
		}
		switch released, err := time.Parse(time.DateOnly, m[2]); {
		case err != nil:
			c.problemf(r.line, "the release date of %s is %q, not a day such as 2025-01-10", m[1], m[2])
		case limited && !released.Before(cutoff):
			c.problemf(r.line, "%s was released on %s, and only models from before %s are allowed", m[1], m[2], cutoff.Format(time.DateOnly))
		}
	}
}
