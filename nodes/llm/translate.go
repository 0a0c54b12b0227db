package llm

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"colieeflow/engine"
	"colieeflow/nodes/internal/lex"
	"colieeflow/nodes/ir"
	"colieeflow/nodes/model"
)

// Translate puts argument pairs into Japanese. Each distinct argument costs one
// call, and one that is already Japanese none. A reply that is cut or not
// Japanese is asked for again; if that fails too, its pairs are left out.
type Translate struct {
	Pairs ir.Pairs `in:"pairs"`

	// Model names a role. If the models file lacks it, the pairs stay as they are.
	Model *model.Role `param:"model,maybe"`
	// Template is the prompt, with {{.Query}} for the argument.
	Template engine.Path `param:"template,required,text"`
	// Attempts is the most calls for one argument.
	Attempts int `param:"attempts" min:"1"`
	// MaxTokens caps a reply, where the role sets no cap; 0 is the model's own.
	MaxTokens int `param:"max_tokens" min:"0"`
	// MostLost is the share of the pairs that may be left out before the step fails.
	MostLost float64 `param:"most_lost" min:"0" max:"1"`
}

// Run implements engine.Node.
func (n Translate) Run(ctx context.Context) (ir.Pairs, error) {
	texts, positions := n.Pairs.Texts()
	var open []int
	for i, text := range texts {
		if !isJapanese(text) {
			open = append(open, i)
		}
	}
	if len(open) == 0 {
		return n.Pairs, nil
	}
	if n.Model == nil {
		engine.Notef(ctx, "%d of %d arguments are not Japanese, and stay so: there is no model to translate them", len(open), len(texts))
		return n.Pairs, nil
	}
	if err := n.translate(ctx, texts, open); err != nil {
		return ir.Pairs{}, err
	}
	var out ir.Pairs
	for i, pair := range n.Pairs.Items {
		if pair.A, pair.B = texts[positions[i][0]], texts[positions[i][1]]; pair.A != "" && pair.B != "" {
			out.Items = append(out.Items, pair)
		}
	}
	if lost, all := len(positions)-len(out.Items), len(positions); float64(lost) > n.MostLost*float64(all) {
		return out, fmt.Errorf("%s gave no complete Japanese translation for %d of %d pairs: use a stronger model, or raise max_tokens or most_lost", n.Model, lost, all)
	} else if lost > 0 {
		engine.Notef(ctx, "%d of %d pairs were left out for want of a complete Japanese translation", lost, all)
	}
	return out, nil
}

// translate replaces the open texts by their translations, or by "" where there is none.
func (n Translate) translate(ctx context.Context, texts []string, open []int) error {
	f, err := loadForm(ctx, n.Template)
	if err != nil {
		return err
	}
	calls := make([]model.Prompt, len(texts))
	for _, i := range open {
		system, user, err := f.fill(fields{Query: texts[i]})
		if err != nil {
			return err
		}
		calls[i], texts[i] = model.Prompt{ID: fmt.Sprintf("%.40q", texts[i]), Messages: model.Turns(system, user)}, ""
	}
	for attempt := 0; attempt < n.Attempts && len(open) > 0; attempt++ {
		round := make([]model.Prompt, len(open))
		for j, i := range open {
			round[j] = calls[i]
			round[j].Attempt = attempt
		}
		replies, err := n.Model.Chat(ctx, round, model.ChatOptions{MaxTokens: n.MaxTokens})
		if err != nil {
			return err
		}
		for j, i := range open {
			if answer, err := replies[j].Answer(); err == nil && strings.ContainsFunc(answer, lex.Unspaced) {
				texts[i] = strings.TrimSpace(answer)
			} else if engine.Dry(ctx) {
				// An estimate assumes that the first attempt succeeds.
				texts[i] = calls[i].ID
			} else if replies[j].Finish == "length" {
				calls[i].Longer = min(calls[i].Longer+1, mostDoublings)
			}
		}
		open = slices.DeleteFunc(open, func(i int) bool { return texts[i] != "" })
	}
	return nil
}
