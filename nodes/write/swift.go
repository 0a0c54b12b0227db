package write

import (
	"context"
	"encoding/json"
	"strings"
	"unicode"

	"colieeflow/engine"
	"colieeflow/nodes/ir"
)

// Swift writes a reranker's training examples in the format of ms-swift, with
// one line for each relevant document. The text is bare, because ms-swift adds
// the model's template.
type Swift struct {
	// Triples come from learn.triples.
	Triples ir.Triples `in:"triples"`

	// Instruction is each line's system message. Without it, ms-swift uses the model's default.
	Instruction string `param:"instruction"`
	// QueryWords is the most words kept of a query, and 0 keeps all. By default
	// ms-swift drops a pair that exceeds its max_length, so cut the texts here.
	QueryWords int `param:"query_words" min:"0"`
	// DocumentWords is the same for a document.
	DocumentWords int `param:"document_words" min:"0"`
}

type swiftMessage struct {
	Role    string `json:"role"`
	Content string `json:"content"`
}

type swiftLine struct {
	Messages  []swiftMessage   `json:"messages"`
	Positives [][]swiftMessage `json:"positive_messages"`
	Negatives [][]swiftMessage `json:"negative_messages"`
}

// Run implements engine.Node.
func (n Swift) Run(ctx context.Context) (ir.Text, error) {
	var out strings.Builder
	encoder := json.NewEncoder(&out)
	encoder.SetEscapeHTML(false)
	texts, cut := 0, 0
	message := func(role string, doc ir.Doc, words int) []swiftMessage {
		kept := firstWords(doc.Text, words)
		if texts++; kept != doc.Text {
			cut++
		}
		return []swiftMessage{{role, kept}}
	}
	for _, t := range n.Triples.Items {
		line := swiftLine{Positives: [][]swiftMessage{message("assistant", t.Positive, n.DocumentWords)}, Negatives: [][]swiftMessage{}}
		if n.Instruction != "" {
			line.Messages = []swiftMessage{{"system", n.Instruction}}
		}
		line.Messages = append(line.Messages, message("user", t.Query, n.QueryWords)...)
		for _, negative := range t.Negatives {
			line.Negatives = append(line.Negatives, message("assistant", negative, n.DocumentWords))
		}
		if err := encoder.Encode(line); err != nil {
			return ir.Text{}, err
		}
	}
	if cut > 0 {
		engine.Notef(ctx, "%d of %d texts were cut to query_words or document_words", cut, texts)
	}
	return ir.Text{Name: "swift.jsonl", Data: out.String()}, nil
}

// firstWords returns text up to the end of its n-th word, or whole when n is 0 or it has no more.
func firstWords(text string, n int) string {
	rest := text
	for range n {
		rest = strings.TrimLeftFunc(rest, unicode.IsSpace)
		rest = strings.TrimLeftFunc(rest, func(r rune) bool { return !unicode.IsSpace(r) })
	}
	if n == 0 || strings.TrimSpace(rest) == "" {
		return text
	}
	return text[:len(text)-len(rest)]
}
