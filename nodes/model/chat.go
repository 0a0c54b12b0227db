package model

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
)

// A Message is one turn of a chat.
type Message struct {
	Role    string `json:"role"`
	Content string `json:"content"`
}

// Turns returns the messages of a chat that opens with a system message, unless that is empty.
func Turns(system, user string) []Message {
	turns := []Message{{Role: "system", Content: system}, {Role: "user", Content: user}}
	if system == "" {
		return turns[1:]
	}
	return turns
}

// A Prompt is one chat. Prompts that differ in Sample or Attempt are separate
// calls with separate seeds.
type Prompt struct {
	ID              string
	Messages        []Message
	Sample, Attempt int
	// Longer doubles the cap on tokens so many times, for a reply that was cut off.
	Longer int
	// Choices lists the ways in which a reply may end. It is sent only where the role sets constrain.
	Choices []string
}

// ChatOptions are a node's settings for Chat.
type ChatOptions struct {
	// MaxTokens caps a reply, where the role sets no cap.
	MaxTokens int
	// Temperature replaces the role's.
	Temperature *float64
	// Schema is a JSON Schema that the server is asked to follow. It may not.
	Schema  json.RawMessage
	Weights *Weights
}

// A Reply is what a model said, as it said it.
type Reply struct {
	Text      string `json:"text"`
	Reasoning string `json:"reasoning,omitempty"`
	// Finish is "stop" for a complete reply.
	Finish string `json:"finish"`
	// Model and Fingerprint are what a server said of itself, as a record.
	Model       string `json:"model,omitempty"`
	Fingerprint string `json:"fingerprint,omitempty"`
	Usage       `json:"-"`
}

// Answer returns the text after any thinking, or an error that says why the reply holds no answer.
func (r Reply) Answer() (string, error) {
	text := r.Text
	// Some chat templates supply the opening tag, so it may be missing.
	if end := strings.LastIndex(text, "</think>"); end >= 0 {
		text = text[end+len("</think>"):]
	}
	text = strings.TrimSpace(text)
	switch {
	case r.Finish == "length":
		return "", errors.New("the reply was cut off at its limit of tokens: raise max_tokens")
	case r.Finish != "stop":
		return "", fmt.Errorf("the reply is not complete: its finish reason is %q", r.Finish)
	case strings.Contains(text, "<think>"):
		return "", errors.New("the reply ends inside its thinking")
	case r.Text == "" && r.Reasoning != "":
		return "", errors.New("the reply's content is empty and its reasoning is not: " +
			"check the server's reasoning parser, or set answer_in_reasoning: true if the answer is there")
	case text == "":
		return "", errors.New("the reply is empty")
	}
	return text, nil
}

type promptItem struct {
	Messages []Message `json:"messages"`
	Seed     int       `json:"seed"`
	Choices  []string  `json:"choices,omitempty"`
	// Longer is how often the cap was doubled. Only a server needs to know.
	Longer int `json:"longer,omitempty"`
}

func (r *Role) promptItem(p Prompt, limit int) item {
	// Servers take a seed of 31 bits, and a negative one means "random".
	value := promptItem{Messages: p.Messages, Seed: (r.Seed*1_000_003 + p.Attempt*10_007 + p.Sample) & (1<<31 - 1)}
	if r.Constrain {
		value.Choices = p.Choices
	}
	if r.Backend == OpenAI && limit > 0 {
		value.Longer = p.Longer
	}
	parts, tokens := []string{strconv.Itoa(p.Sample), strconv.Itoa(p.Attempt), strconv.Itoa(value.Seed), strconv.Itoa(len(p.Messages))}, 0
	for _, m := range p.Messages {
		parts, tokens = append(parts, m.Role, m.Content), tokens+estimateTokens(m.Content)
	}
	return item{id: p.ID, value: value, digest: digestOf(append(parts, value.Choices...)...), tokens: tokens}
}

// Chat returns the raw reply to each prompt. A reply that is cut off or empty
// is no error here: see Reply.Answer.
func (r *Role) Chat(ctx context.Context, prompts []Prompt, o ChatOptions) ([]Reply, error) {
	// All prompts of a job have one cap.
	byCap := map[int][]int{}
	for i, p := range prompts {
		limit := cmp.Or(r.MaxTokens, o.MaxTokens) << p.Longer
		byCap[limit] = append(byCap[limit], i)
	}
	answers := make([]answer, len(prompts))
	for _, limit := range slices.Sorted(maps.Keys(byCap)) {
		options := chatOptions{Sampling: r.Sampling, Schema: o.Schema}
		options.MaxTokens, options.Temperature = limit, cmp.Or(o.Temperature, r.Temperature)
		indices := byCap[limit]
		items := make([]item, len(indices))
		for n, i := range indices {
			items[n] = r.promptItem(prompts[i], limit)
		}
		j, err := r.newJob(ctx, Op{Name: "chat", Options: options, Weights: o.Weights}, items)
		if err != nil {
			return nil, err
		}
		j.pack, j.outputTokens = packReply, limit
		j.placeholder = func(n int) []byte { return placeholderReply(prompts[indices[n]], items[n]) }
		if err := j.run(ctx); err != nil {
			return nil, err
		}
		for n, i := range indices {
			answers[i] = j.answers[n]
		}
	}
	noteCuts(ctx, "prompts", answers)
	replies := make([]Reply, len(prompts))
	for i, a := range answers {
		reply := &replies[i]
		if err := json.Unmarshal(a.payload, reply); err != nil {
			return nil, err
		}
		if reply.Usage = a.Usage; r.AnswerInReasoning && reply.Text == "" {
			reply.Text = reply.Reasoning
		}
	}
	return replies, nil
}

// placeholderReply is one that the node can read, so that a dry run counts no further attempts.
func placeholderReply(p Prompt, it item) []byte {
	text := "A reply that is not known yet, " + it.digest.String()[:16]
	if len(p.Choices) > 0 {
		text += "\n" + p.Choices[int(it.digest[0])%len(p.Choices)]
	}
	return mustJSON(Reply{Text: text, Finish: "stop"})
}

func packReply(r result) ([]byte, error) {
	var fields struct{ Text *string }
	reply := Reply{Finish: "stop"}
	if json.Unmarshal(r.raw, &fields) != nil || fields.Text == nil || json.Unmarshal(r.raw, &reply) != nil {
		return nil, fmt.Errorf("the result has no text: %s", excerpt(string(r.raw)))
	}
	return mustJSON(reply), nil
}
