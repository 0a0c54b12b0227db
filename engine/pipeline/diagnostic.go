package pipeline

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/agnivade/levenshtein"
)

// A Source is a YAML file or one --set argument.
type Source struct {
	Name string
	// Dir is the absolute folder from which the source's paths start.
	Dir  string
	text string
	// literal is set for a models file, in which `$` never names a param.
	literal bool
	// flag is set for a --set argument, whose name shows all of it.
	flag bool
}

// IsFlag reports whether the source is a --set argument.
func (s *Source) IsFlag() bool { return s.flag }

// A Pos is a place in a source. Line and Column count from 1, and are 0 when unknown.
type Pos struct {
	Source       *Source
	Line, Column int
}

// A Diagnostic is one load error.
type Diagnostic struct {
	Pos
	// Node is the node that the error is about, if any.
	Node    string
	Message string
}

// maxQuoted is the longest source line that a diagnostic shows.
const maxQuoted = 300

func (d Diagnostic) Error() string {
	message := d.Message
	if d.Node != "" {
		message = d.Node + ": " + message
	}
	if d.Line == 0 || d.Source.flag {
		return d.Source.Name + ": " + message
	}
	head := fmt.Sprintf("%s:%d:%d: %s", d.Source.Name, d.Line, max(d.Column, 1), message)
	line := []rune(d.Source.line(d.Line))
	if len(line) == 0 || len(line) > maxQuoted {
		return head
	}
	quoted := fmt.Sprintf("%s\n%5d | %s", head, d.Line, string(line))
	if d.Column == 0 {
		return quoted
	}
	return fmt.Sprintf("%s\n      | %*s", quoted, d.Column, "^")
}

func (s *Source) line(n int) string {
	for line := range strings.Lines(s.text) {
		if n--; n == 0 {
			return strings.ReplaceAll(strings.TrimRight(line, "\r\n"), "\t", " ")
		}
	}
	return ""
}

// Diagnostics collects load errors, so that they can be shown at once.
type Diagnostics []Diagnostic

// Addf adds an error.
func (ds *Diagnostics) Addf(at Pos, format string, args ...any) {
	*ds = append(*ds, Diagnostic{Pos: at, Message: fmt.Sprintf(format, args...)})
}

// maxShown keeps one mistake in a generated file from filling the screen.
const maxShown = 50

// Err returns nil, or the errors in source order without repeats.
func (ds Diagnostics) Err() error {
	if len(ds) == 0 {
		return nil
	}
	sorted := slices.Clone(ds)
	slices.SortFunc(sorted, func(a, b Diagnostic) int {
		return cmp.Or(cmp.Compare(a.Source.Name, b.Source.Name), cmp.Compare(a.Line, b.Line),
			cmp.Compare(a.Column, b.Column), cmp.Compare(a.Message, b.Message), cmp.Compare(a.Node, b.Node))
	})
	sorted = slices.CompactFunc(sorted, func(a, b Diagnostic) bool { return a.Pos == b.Pos && a.Message == b.Message })
	if more := len(sorted) - maxShown; more > 0 {
		sorted = sorted[:maxShown]
		sorted.Addf(Pos{Source: sorted[0].Source}, "and %d more errors", more)
	}
	return sorted
}

func (ds Diagnostics) Error() string {
	texts := make([]string, len(ds))
	for i, d := range ds {
		texts[i] = d.Error()
	}
	return strings.Join(texts, "\n")
}

// Suggest returns the end of a message about an unknown name: the nearest known
// name, or else all of them if they are few.
func Suggest(name string, known []string) string {
	known = slices.Sorted(slices.Values(known))
	best, limit := "", min(2+len(name)/8, 1+len(name)/2)+1
	for _, k := range known {
		if d := levenshtein.ComputeDistance(strings.ToLower(name[:min(len(name), 100)]), strings.ToLower(k)); d < limit {
			best, limit = k, d
		}
	}
	switch {
	case best != "":
		return fmt.Sprintf("; did you mean %q?", best)
	case len(known) > 0 && len(known) <= 16:
		return "; choose from " + strings.Join(known, ", ")
	}
	return ""
}
