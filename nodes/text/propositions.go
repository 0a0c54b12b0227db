package text

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"colieeflow/engine"
	"colieeflow/nodes/internal/lex"
	"colieeflow/nodes/ir"
	"colieeflow/nodes/model"
)

// Propositions has a model rewrite each citation window as the legal point for
// which the case is cited, as UMNLP does (Curran and Conway 2024). The marker
// nearest the middle of the window is shown as TARGETCASE, and any other as
// REFERENCE. A piece without a marker stays as it is, and so does one for which
// the model writes nothing.
type Propositions struct {
	// Docs come from text.windows.
	Docs ir.Docs `in:"docs"`

	// Model is a role in the models file, such as a T5 model.
	Model *model.Role `param:"model,required"`
	// Prompt is what the model is asked. {window} stands for the window.
	Prompt string `param:"prompt"`
	// MaxTokens caps a proposition, unless the role has a cap of its own.
	MaxTokens int `param:"max_tokens" min:"1"`
}

// Check implements engine.Checker.
func (n Propositions) Check() error {
	if !strings.Contains(n.Prompt, "{window}") {
		return errors.New("prompt must show the text: write {window} where it belongs")
	}
	return nil
}

// Run implements engine.Node.
func (n Propositions) Run(ctx context.Context) (ir.Docs, error) {
	items := slices.Clone(n.Docs.Items)
	var prompts []model.Prompt
	var places []int
	for i, item := range items {
		if markers := lex.Citations(item.Text); len(markers) > 0 {
			content := strings.ReplaceAll(n.Prompt, "{window}", target(item.Text, markers))
			prompts = append(prompts, model.Prompt{ID: item.ID, Messages: model.Turns("", content)})
			places = append(places, i)
		}
	}
	replies, err := n.Model.Chat(ctx, prompts, model.ChatOptions{MaxTokens: n.MaxTokens})
	if err != nil {
		return ir.Docs{}, err
	}
	empty, capped := 0, 0
	for i, reply := range replies {
		if reply.Finish == "length" {
			// The start of a proposition still matches text, unlike the start of a verdict.
			reply.Finish = "stop"
			capped++
		}
		if text, err := reply.Answer(); err == nil {
			items[places[i]].Text = text
		} else {
			empty++
		}
	}
	if empty > 0 && empty == len(replies) {
		return ir.Docs{}, fmt.Errorf("the model wrote no proposition for any of the %d windows", empty)
	}
	if empty+capped > 0 {
		engine.Notef(ctx, "of %d replies, %d reached max_tokens, and %d held no text and leave their window in place", len(replies), capped, empty)
	}
	return ir.Docs{Items: items}, nil
}

// target names the markers of a window.
func target(window string, markers []lex.Span) string {
	offCentre := func(m lex.Span) int { return max(m.Start+m.End-len(window), len(window)-m.Start-m.End) }
	chosen := slices.MinFunc(markers, func(a, b lex.Span) int { return offCentre(a) - offCentre(b) })
	var b strings.Builder
	from := 0
	for _, m := range markers {
		name := "REFERENCE"
		if m == chosen {
			name = "TARGETCASE"
		}
		b.WriteString(window[from:m.Start] + name)
		from = m.End
	}
	return b.String() + window[from:]
}

var propositionsDefaults = Propositions{
	Prompt:    "{window}\n\nState in one sentence the rule of law for which TARGETCASE is cited in this passage.",
	MaxTokens: 128,
}
