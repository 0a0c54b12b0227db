// Package reference presents node kinds to people and to editors.
package reference

import (
	"fmt"
	"io"
	"strings"
	"text/tabwriter"

	"colieeflow/engine"
)

func oneLine(text string) string { return strings.Join(strings.Fields(text), " ") }

// summary returns the first sentence of a kind's help, without its name.
func summary(d engine.Description) string {
	text := strings.TrimPrefix(oneLine(d.Help), "`"+d.Name+"` ")
	for end := 0; ; {
		i := strings.Index(text[end:], ". ")
		if i < 0 {
			return strings.TrimSuffix(text, ".")
		}
		if end += i + 2; !strings.HasSuffix(text[:end], "eq. ") {
			return text[:end-2]
		}
	}
}

// takes says what a field accepts.
func takes(f engine.FieldDescription) string {
	switch {
	case f.Input:
		return f.Takes + " (input)"
	case f.Enum != nil:
		return strings.Replace(f.Takes, "text", "one of "+strings.Join(f.Enum, ", "), 1)
	case f.Min != nil && f.Max != nil:
		return fmt.Sprintf("%s from %v to %v", f.Takes, *f.Min, *f.Max)
	case f.Min != nil:
		return fmt.Sprintf("%s, at least %v", f.Takes, *f.Min)
	case f.Max != nil:
		return fmt.Sprintf("%s, at most %v", f.Takes, *f.Max)
	}
	return f.Takes
}

func need(f engine.FieldDescription) string {
	switch {
	case f.Required:
		return "required"
	case f.Default == "":
		return "optional"
	}
	return "`" + f.Default + "`"
}

// List prints a line for each kind.
func List(w io.Writer, kinds []engine.Description) error {
	table := tabwriter.NewWriter(w, 0, 0, 2, ' ', 0)
	for _, d := range kinds {
		fmt.Fprintf(table, "%s\t%s\t%s\n", d.Name, d.Output, summary(d))
	}
	return table.Flush()
}

// Page prints all that is known of one kind.
func Page(w io.Writer, d engine.Description) {
	fmt.Fprintf(w, "%s -> %s\n\n%s\n\n", d.Name, d.Output, d.Help)
	for _, f := range d.Fields {
		fmt.Fprintf(w, "  %s: %s; %s\n", f.Name, takes(f), strings.Replace(strings.TrimSuffix(need(f), "`"), "`", "default ", 1))
		for line := range strings.Lines(f.Help) {
			fmt.Fprintf(w, "      %s\n", strings.TrimSuffix(line, "\n"))
		}
	}
	fmt.Fprintln(w)
}

// Markdown prints the node reference.
func Markdown(w io.Writer, kinds []engine.Description) {
	fmt.Fprint(w, "# Node reference\n\nGenerated from the declarations by `colieeflow nodes --markdown`. "+
		"`colieeflow nodes KIND` prints one entry.\n\n| Kind | Output | What it does |\n|---|---|---|\n")
	cell := strings.NewReplacer("|", `\|`, "<", "&lt;").Replace
	for _, d := range kinds {
		fmt.Fprintf(w, "| [`%s`](#%s) | %s | %s |\n", d.Name, strings.ReplaceAll(d.Name, ".", ""), d.Output, cell(summary(d)))
	}
	for _, d := range kinds {
		fmt.Fprintf(w, "\n## %s\n\n%s\n\nOutput: %s.\n\n| Field | Takes | Default | Meaning |\n|---|---|---|---|\n", d.Name, d.Help, d.Output)
		for _, f := range d.Fields {
			fmt.Fprintf(w, "| `%s` | %s | %s | %s |\n", f.Name, takes(f), strings.ReplaceAll(need(f), "|", `\|`), cell(oneLine(f.Help)))
		}
	}
}
