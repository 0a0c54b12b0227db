package experiment

import (
	"encoding/csv"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"
	"text/tabwriter"
)

// Formats maps each written form of a table to its file extension.
var Formats = map[string]string{"text": "txt", "markdown": "md", "csv": "csv", "latex": "tex"}

// A Sheet is a table as text.
type Sheet struct {
	Header []string
	Rows   [][]string
	// Numeric says which columns hold numbers that we wrote, and not users' text.
	Numeric []bool
	Caption string
}

// Sheet lays the table out. An exact one keeps every digit, for programs.
func (t *Table) Sheet(exact bool) Sheet {
	var s Sheet
	s.Rows = make([][]string, len(t.Rows))
	column := func(name string, numeric bool, cell func(*Row) string) {
		s.Header, s.Numeric = append(s.Header, name), append(s.Numeric, numeric)
		for i, row := range t.Rows {
			s.Rows[i] = append(s.Rows[i], cell(row))
		}
	}
	number := func(format string, x float64) string {
		if exact {
			return strconv.FormatFloat(x, 'g', -1, 64)
		}
		return fmt.Sprintf(format, x)
	}
	effect := func(name string, cell func(*Effect) string) {
		column(name, true, func(r *Row) string {
			if r.Effect == nil {
				return ""
			}
			return cell(r.Effect)
		})
	}
	metric := func(name string) {
		column(name, true, func(r *Row) string {
			sample, ok := r.Scores.Find(name)
			switch {
			case !ok:
				return ""
			case exact:
				return number("", sample.Value())
			}
			return sample.Format()
		})
	}
	column("cell", false, func(r *Row) string { return r.Name })
	metric(t.Metric)
	if len(t.Rows[0].Variants) > 1 {
		column("seed sd", true, func(r *Row) string { return number("%.4f", r.SeedSD) })
	}
	effect("delta", func(e *Effect) string { return number("%+.4f", e.Delta) })
	if exact {
		effect("ci low", func(e *Effect) string { return number("", e.CI[0]) })
		effect("ci high", func(e *Effect) string { return number("", e.CI[1]) })
	} else {
		effect("95% interval", func(e *Effect) string { return fmt.Sprintf("[%+.4f, %+.4f]", e.CI[0], e.CI[1]) })
	}
	effect("p", func(e *Effect) string { return number("%.4f", max(e.P, smallestShown(exact))) })
	for _, name := range t.Columns()[1:] {
		metric(name)
	}
	column("remark", false, func(r *Row) string {
		if r == t.Rows[0] {
			return strings.TrimSuffix("base, "+r.Fault, ", ")
		}
		return r.Remark()
	})
	column("change", false, func(r *Row) string { return r.Change })
	s.Caption = t.Method()
	return s
}

// smallestShown keeps a tiny p-value from being rounded to 0.
func smallestShown(exact bool) float64 {
	if exact {
		return 0
	}
	return 0.0001
}

// Method says how the table's differences were tested.
func (t *Table) Method() string {
	var tests []string
	count := 0
	for _, row := range t.Rows {
		if row.Effect != nil {
			tests, count = append(tests, row.Effect.Test), count+1
		}
	}
	base, ok := t.Rows[0].Scores.Find(t.Metric)
	if !ok || count == 0 {
		return ""
	}
	slices.Sort(tests)
	text := fmt.Sprintf("Differences in %s from %s over %d queries", t.Metric, t.Rows[0].Name, len(base.Queries))
	if seeds := len(t.Rows[0].Variants); seeds > 1 {
		text += fmt.Sprintf(", pooled over %d seeds", seeds)
	}
	text += ". Intervals by paired bootstrap; p by " + strings.Join(slices.Compact(tests), " or ")
	if count > 1 {
		text += fmt.Sprintf(", Holm-corrected for %d tests", count)
	}
	return text + "."
}

// Write prints the table in one of the Formats.
func (t *Table) Write(w io.Writer, format string) error {
	s := t.Sheet(format == "csv")
	switch format {
	case "csv":
		return csv.NewWriter(w).WriteAll(s.escaped(inSpreadsheet))
	case "markdown":
		s.writeMarkdown(w)
	case "latex":
		s.writeLaTeX(w)
	default:
		table := tabwriter.NewWriter(w, 0, 0, 2, ' ', 0)
		for _, row := range s.escaped(oneLine) {
			fmt.Fprintln(table, strings.Join(row, "\t"))
		}
		fmt.Fprintln(table, s.Caption)
		return table.Flush()
	}
	return nil
}

// escaped returns the header and the rows, with users' text passed through escape.
func (s Sheet) escaped(escape func(string) string) (rows [][]string) {
	for i, row := range append([][]string{s.Header}, s.Rows...) {
		row = slices.Clone(row)
		for j := range row {
			if i == 0 || !s.Numeric[j] {
				row[j] = escape(row[j])
			}
		}
		rows = append(rows, row)
	}
	return rows
}

func oneLine(text string) string {
	return strings.Join(strings.FieldsFunc(text, func(r rune) bool { return r <= ' ' }), " ")
}

// inSpreadsheet keeps a spreadsheet from reading text as a formula.
func inSpreadsheet(text string) string {
	if text = oneLine(text); strings.IndexAny(text, "=+-@") == 0 {
		return "'" + text
	}
	return text
}

func (s Sheet) writeMarkdown(w io.Writer) {
	marks := strings.NewReplacer(`\`, `\\`, "|", `\|`, "<", "&lt;", "&", "&amp;", "*", `\*`, "`", "\\`", "](", `]\(`, "$", `\$`)
	escape := func(text string) string { return marks.Replace(oneLine(text)) }
	for i, row := range s.escaped(escape) {
		fmt.Fprintf(w, "| %s |\n", strings.Join(row, " | "))
		if i == 0 {
			fmt.Fprintf(w, "|%s\n", s.alignment("---|", "--:|"))
		}
	}
	fmt.Fprintf(w, "\n%s\n", escape(s.Caption))
}

func (s Sheet) alignment(text, number string) (all string) {
	for _, numeric := range s.Numeric {
		if numeric {
			all += number
		} else {
			all += text
		}
	}
	return all
}

// writeLaTeX needs no package. The changes would not fit a page, so they are left out.
func (s Sheet) writeLaTeX(w io.Writer) {
	marks := strings.NewReplacer(`\`, `\textbackslash{}`, "{", `\{`, "}", `\}`, "$", `\$`, "&", `\&`, "#", `\#`, "%", `\%`, "_", `\_`,
		"^", `\textasciicircum{}`, "~", `\textasciitilde{}`, "<", `\textless{}`, ">", `\textgreater{}`, "|", `\textbar{}`, "[", "{[}", "*", "{*}")
	escape := func(text string) string { return marks.Replace(oneLine(text)) }
	columns := len(s.Header) - 1
	fmt.Fprintf(w, "\\begin{table}\n\\centering\n\\begin{tabular}{%s}\n\\hline\n", s.alignment("l", "r")[:columns])
	for i, row := range s.escaped(escape) {
		for j := range row {
			if i > 0 && s.Numeric[j] && row[j] != "" {
				row[j] = "$" + row[j] + "$"
			}
		}
		fmt.Fprintf(w, "%s \\\\\n", strings.Join(row[:columns], " & "))
		if i == 0 {
			fmt.Fprintln(w, `\hline`)
		}
	}
	fmt.Fprintf(w, "\\hline\n\\end{tabular}\n\\caption{%s}\n\\end{table}\n", escape(s.Caption))
}
