package llm

import (
	"context"
	"fmt"
	"strings"

	"golang.org/x/text/unicode/norm"

	"colieeflow/engine"
	"colieeflow/nodes/internal/textfile"
	"colieeflow/nodes/ir"
)

// Rules answers Yes for each query whose documents hold a keyword, or are many.
// It is the first, free stage of a difficulty classifier, and records the rule
// that fired.
type Rules struct {
	Queries ir.Docs `in:"queries"`
	// Context holds the documents that come with each query, under the query's id.
	Context ir.Docs `in:"context"`

	// Keywords are files with one phrase on a line; a line that starts with # is
	// a comment. A phrase matches anywhere, whatever the case, width and spacing.
	Keywords []engine.Path `param:"keywords,text"`
	// Many is the number of documents from which a query is answered Yes; 0 turns the rule off.
	Many int `param:"many" min:"0"`
}

// Run implements engine.Node.
func (n Rules) Run(ctx context.Context) (ir.Answers, error) {
	var phrases []string
	for _, path := range n.Keywords {
		text, err := textfile.Read(ctx, string(path))
		if err != nil {
			return ir.Answers{}, err
		}
		before := len(phrases)
		for _, line := range textfile.Lines(text) {
			if phrase := squeezed(line); phrase != "" && phrase[0] != '#' {
				phrases = append(phrases, phrase)
			}
		}
		if len(phrases) == before {
			return ir.Answers{}, engine.BadInput(string(path), 0, "the file lists no keywords: add some, or take it out of keywords")
		}
	}
	ids, _ := n.Queries.Texts()
	items := make([]ir.Answer, len(ids))
	for i, id := range ids {
		docs := n.Context.Pieces(id)
		if docs == nil {
			return ir.Answers{}, fmt.Errorf("query %s: context has no document for it", id)
		}
		why := n.fired(docs, phrases)
		items[i] = ir.Answer{Query: id, Yes: why != "", Why: why}
	}
	return ir.Answers{Items: items}, nil
}

func (n Rules) fired(docs []ir.Doc, phrases []string) string {
	for _, doc := range docs {
		text := squeezed(doc.Text)
		for _, phrase := range phrases {
			if strings.Contains(text, phrase) {
				return "keyword: " + phrase
			}
		}
	}
	if n.Many > 0 && len(docs) >= n.Many {
		return fmt.Sprintf("%d documents", len(docs))
	}
	return ""
}

func squeezed(text string) string {
	return strings.Join(strings.Fields(strings.ToLower(norm.NFKC.String(text))), " ")
}
