package llm

import (
	"path/filepath"
	"reflect"
	"strings"
	"testing"

	"colieeflow/engine"
	"colieeflow/nodes/internal/nodetest"
	"colieeflow/nodes/ir"
)

func TestPromptKeepsUsersTextAsText(t *testing.T) {
	const query = `{{.Docs}} <b> & "%s" 「時効」`
	n := Prompt{
		Queries:  ir.NewDocs([]ir.Doc{{ID: "a", Text: query}, {ID: "b", Text: "NDAは有効である。"}}),
		Ranking:  &ir.Ranking{Lists: []ir.List{{Query: "a", Hits: []ir.Hit{{ID: "2"}, {ID: "1"}}}, {Query: "b", Hits: []ir.Hit{{ID: "1"}}}}},
		Docs:     &ir.Docs{Items: []ir.Doc{{ID: "1", Text: "あいうえお"}, {ID: "2", Text: "{{x"}}},
		Template: nodetest.File(t, "\ufeff{{define \"system\"}}Judge.{{end}}\r\n{{.Query}}\r\n{{range .Docs}}[{{.ID}}]{{.Text}}{{end}}\r\n"),
		Japanese: nodetest.File(t, "問 {{.Query}}"),
		Clip:     3,
	}
	want := []ir.Prompt{
		{Query: "a", System: "Judge.", User: query + "\n[2]{{x[1]あいう…", Offered: []string{"2", "1"}},
		{Query: "b", User: "問 NDAは有効である。", Offered: []string{"1"}},
	}
	ctx, notes := engine.CollectNotes(t.Context())
	if got := must(n.Run(ctx)).Items; !reflect.DeepEqual(got, want) || len(notes()) != 1 {
		t.Errorf("the prompts are %q, with the notes %q", got, notes())
	}
	n.Each = "pair"
	if got := must(n.Run(ctx)).Items; len(got) != 3 || got[1].Doc != "1" || got[1].User != query+"\n[1]あいう…" {
		t.Errorf("the pairs' prompts are %q", got)
	}
}

func TestTemplateFaultsNameFileAndLine(t *testing.T) {
	for text, want := range map[string]string{
		"{{.Query}}\n\n{{.Question}}":                    ":3: there is no .Question here: a prompt has .Query",
		"{{.Query}}\n{{range .Docs}}{{.Body}}{{end}}":    ":2: there is no .Body here: a document has .ID and .Text",
		"{{.Query}}\n{{upper .Query}}":                   `:2: function "upper" not defined`,
		"{{.Query}}\n{{if .Docs}}":                       ":2: unexpected EOF",
		"Is {query} true?":                               ": the template never shows the query",
		"{{.Query}}\n{{define \"system\"}}{{.X}}{{end}}": ":2: there is no .X",
	} {
		docs, path := ir.Docs{Items: []ir.Doc{{ID: "a", Text: "x"}}}, nodetest.File(t, text)
		_, err := Prompt{Queries: docs, Context: &docs, Template: path}.Run(t.Context())
		nodetest.WantBadInput(t, err, string(path)+want)
	}
}

func TestShippedTemplatesShowEverything(t *testing.T) {
	paths := must(filepath.Glob("../../pipelines/prompts/en/task*.txt"))
	if len(paths) == 0 {
		t.Fatal("there are no templates")
	}
	for _, english := range paths {
		for _, path := range []string{english, filepath.Join("../../pipelines/prompts/ja", filepath.Base(english))} {
			_, user, err := must(loadForm(t.Context(), engine.Path(path))).fill(fields{
				Query: "QUERY", Docs: []ir.Passage{{ID: "1", Text: "ARTICLE"}},
				Examples: []ir.Example{{Query: "EXAMPLE", Docs: []ir.Passage{{ID: "2", Text: "GOLD"}}}},
			})
			if err != nil || !strings.Contains(user, "QUERY") || !strings.Contains(user, "ARTICLE") || strings.Contains(user, "EXAMPLE") != strings.Contains(user, "GOLD") {
				t.Errorf("%s gives %q, %v", path, user, err)
			}
			instruction := user[strings.LastIndexByte(user, '\n')+1:]
			if got := said(ir.Attempt{Text: instruction}); got != "?" {
				t.Errorf("%s: an echo of %q is read as %s", path, instruction, got)
			}
		}
	}
}
