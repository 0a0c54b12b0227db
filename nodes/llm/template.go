package llm

import (
	"context"
	"regexp"
	"strconv"
	"strings"
	"text/template"

	"colieeflow/engine"
	"colieeflow/nodes/internal/textfile"
	"colieeflow/nodes/ir"
)

// fields is what a template can use.
type fields struct {
	Query    string
	Docs     []ir.Passage
	Examples []ir.Example
}

// A form is a parsed template file.
type form struct {
	path string
	tmpl *template.Template
}

func loadForm(ctx context.Context, path engine.Path) (*form, error) {
	text, err := textfile.Read(ctx, string(path))
	if err != nil {
		return nil, err
	}
	f := &form{path: string(path)}
	if f.tmpl, err = template.New("prompt").Funcs(template.FuncMap{"ids": passageIDs}).Parse(text); err != nil {
		return nil, f.fault(err)
	}
	// A misspelt placeholder, such as {query}, is plain text to the parser, and
	// would have a model answer a question that it never saw.
	const mark = "\x00query\x00"
	docs := []ir.Passage{{ID: "1"}}
	system, user, err := f.fill(fields{Query: mark, Docs: docs, Examples: []ir.Example{{Docs: docs}}})
	if err == nil && !strings.Contains(system+user, mark) {
		return nil, engine.BadInput(f.path, 0, "the template never shows the query: write {{.Query}} where it belongs")
	}
	// A fault in this trial recurs, where it is real, when the prompts are made.
	return f, nil //nolint:nilerr
}

func passageIDs(docs []ir.Passage) string {
	ids := make([]string, len(docs))
	for i, d := range docs {
		ids[i] = d.ID
	}
	return strings.Join(ids, ", ")
}

// fill inserts the fields as they are: their text is never parsed.
func (f *form) fill(data fields) (system, user string, err error) {
	var parts [2]strings.Builder
	for i, t := range []*template.Template{f.tmpl.Lookup("system"), f.tmpl} {
		if t == nil {
			continue
		}
		if err := t.Execute(&parts[i], data); err != nil {
			return "", "", f.fault(err)
		}
	}
	return strings.TrimSpace(parts[0].String()), strings.TrimSpace(parts[1].String()), nil
}

// text/template gives the position of a fault only in its message.
var (
	templateFault = regexp.MustCompile(`(?s)^template: prompt:(\d+)(?::\d+)?: (?:executing "[^"]*" )?(.*)`)
	unknownField  = regexp.MustCompile(`can't evaluate field (\w+) in type (\S+)`)
	knownFields   = map[string]string{
		"llm.fields": "a prompt has .Query, .Docs and .Examples",
		"ir.Example": "an example has .ID, .Query, .Docs and .Yes",
		"ir.Passage": "a document has .ID and .Text",
	}
)

func (f *form) fault(err error) error {
	m := templateFault.FindStringSubmatch(err.Error())
	if m == nil {
		return engine.BadInput(f.path, 0, "%w", err)
	}
	line, _ := strconv.Atoi(m[1])
	if u := unknownField.FindStringSubmatch(m[2]); u != nil && knownFields[u[2]] != "" {
		return engine.BadInput(f.path, line, "there is no .%s here: %s", u[1], knownFields[u[2]])
	}
	return engine.BadInput(f.path, line, "%s", strings.ReplaceAll(m[2], "prompt:", "line "))
}
