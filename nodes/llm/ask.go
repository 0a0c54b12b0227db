package llm

import (
	"context"
	"fmt"
	"strings"

	"colieeflow/engine"
	"colieeflow/nodes/ir"
	"colieeflow/nodes/model"
)

// Ask puts each prompt to a language model and keeps all that it writes. A
// reply that is cut or cannot be read is asked for again; a cut doubles the
// token cap, up to four times its size. The step does not fail on such replies:
// llm.read and llm.read_docs, which cost nothing, decide what they mean.
type Ask struct {
	Prompts ir.Prompts `in:"prompts"`
	// Weights are fine-tuned weights for the model.
	Weights *model.Weights `in:"weights,optional"`

	// Model names a role in the models file.
	Model *model.Role `param:"model,required"`
	// Expect is what a reply must hold: a Yes or a No, a list of the prompt's documents, or both.
	Expect string `param:"expect" enum:"answer,docs,both"`
	// Samples is how many independent replies each prompt gets.
	Samples int `param:"samples" min:"1"`
	// Attempts is the most calls for one sample.
	Attempts int `param:"attempts" min:"1"`
	// MaxTokens caps a reply, where the role sets no cap; 0 is the model's own.
	MaxTokens int `param:"max_tokens" min:"0"`
	// Temperature replaces the role's.
	Temperature *float64 `param:"temperature" min:"0"`
	Vocabulary
}

// mostDoublings bounds what a model that loops can cost.
const mostDoublings = 2

// Check implements engine.Checker.
func (n Ask) Check() error {
	_, err := n.lexicon()
	return err
}

// Run implements engine.Node.
func (n Ask) Run(ctx context.Context) (ir.Replies, error) {
	words, err := n.lexicon()
	if err != nil {
		return ir.Replies{}, err
	}
	var (
		out    = ir.Replies{Items: make([]ir.Reply, len(n.Prompts.Items))}
		calls  []model.Prompt
		owners []*ir.Reply
	)
	for i, p := range n.Prompts.Items {
		if n.Expect != "answer" && len(p.Offered) == 0 {
			return out, fmt.Errorf("expect is %s, but the prompt for %s offers no documents to choose from", n.Expect, ir.ItemName(p.Query, p.Doc))
		}
		out.Items[i] = ir.Reply{Query: p.Query, Doc: p.Doc, Offered: p.Offered, Samples: make([][]ir.Attempt, n.Samples)}
		call := model.Prompt{ID: ir.ItemName(p.Query, p.Doc), Messages: model.Turns(p.System, p.User), Choices: n.endings(p.Offered)}
		for call.Sample = range n.Samples {
			calls, owners = append(calls, call), append(owners, &out.Items[i])
		}
	}
	total, repeats := len(calls), 0
	options := model.ChatOptions{MaxTokens: n.MaxTokens, Temperature: n.Temperature, Weights: n.Weights}
	for attempt := 0; attempt < n.Attempts && len(calls) > 0; attempt++ {
		if attempt > 0 {
			repeats += len(calls)
		}
		replies, err := n.Model.Chat(ctx, calls, options)
		if err != nil {
			return out, err
		}
		open := 0
		for i, reply := range replies {
			call, owner := calls[i], owners[i]
			a := attemptOf(call, reply)
			owner.Samples[call.Sample] = append(owner.Samples[call.Sample], a)
			if !n.readable(a, words, owner.Offered) {
				if call.Attempt++; a.Cut == "length" {
					call.Longer = min(call.Longer+1, mostDoublings)
				}
				calls[open], owners[open] = call, owner
				open++
			}
		}
		calls, owners = calls[:open], owners[:open]
	}
	if repeats > 0 || len(calls) > 0 {
		engine.Notef(ctx, "%d further attempts were made for %d replies, of which %d stayed unreadable", repeats, total, len(calls))
	}
	return out, nil
}

func attemptOf(call model.Prompt, reply model.Reply) ir.Attempt {
	a := ir.Attempt{Text: reply.Text, Thinking: reply.Reasoning}
	if reply.Finish != "stop" {
		a.Cut = reply.Finish
	}
	// A copy of the prompt holds its examples' answers, which stand on lines of their own.
	prompt := call.Messages[len(call.Messages)-1].Content
	if at := strings.LastIndex(a.Text, prompt); at >= 0 && strings.Contains(prompt, "\n") {
		a.Echo = at + len(prompt)
	}
	return a
}

// endings lists readable last lines, for a role that can be held to one of them.
func (n Ask) endings(offered []string) []string {
	verdicts := []string{"Final answer: Yes", "Final answer: No"}
	if n.Expect == "answer" {
		return verdicts
	}
	var all []string
	for _, id := range offered {
		if list := "Articles: " + id; n.Expect == "docs" {
			all = append(all, list)
		} else {
			all = append(all, list+"\n"+verdicts[0], list+"\n"+verdicts[1])
		}
	}
	return all
}

func (n Ask) readable(a ir.Attempt, words lexicon, offered []string) bool {
	text, err := visible(a)
	if err == nil && n.Expect != "docs" {
		_, err = words.verdict(text)
	}
	if err == nil && n.Expect != "answer" {
		_, err = chosen(text, offered)
	}
	return err == nil
}
