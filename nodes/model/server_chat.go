package model

import (
	"cmp"
	"context"
	"encoding/json"
	"slices"
	"strings"
)

// A completion is the reply of the chat and completions routes.
type completion struct {
	Model       string
	Fingerprint string `json:"system_fingerprint"`
	Usage       usage
	Choices     []choice
}

type choice struct {
	Finish  string `json:"finish_reason"`
	Error   json.RawMessage
	Message struct {
		Content          content
		Reasoning        string
		ReasoningContent string `json:"reasoning_content"`
	}
	Logprobs *logprobs
}

// content is a string, or a list of parts of which only the text counts.
type content string

func (c *content) UnmarshalJSON(data []byte) error {
	var parts []struct{ Type, Text string }
	if json.Unmarshal(data, &parts) != nil {
		return json.Unmarshal(data, (*string)(c))
	}
	for _, part := range parts {
		if part.Type == "text" {
			*c += content(part.Text)
		}
	}
	return nil
}

// finish puts the servers' words for the end of a reply into ours.
func (c *completion) finish(limit int) string {
	switch reason := strings.ToLower(c.Choices[0].Finish); {
	case reason == "max_tokens", reason == "" && limit > 0 && c.Usage.Completion >= limit:
		return "length"
	case slices.Contains([]string{"", "eos", "eos_token", "end_turn", "stop_sequence"}, reason):
		return "stop"
	default:
		return reason
	}
}

// complete sends a request for the chat or the completions route.
func (s *server) complete(ctx context.Context, j *job, p post) (c completion, err error) {
	if p.read = c.read; s.description().dialect == ollama {
		p = s.ollamaPost(p, &c)
	}
	err = s.post(ctx, j, p)
	return c, err
}

func (c *completion) read(body []byte) error {
	*c = completion{}
	if err := decode(body, c); err != nil {
		return err
	}
	if len(c.Choices) == 0 {
		return faultf(transient, "the reply has no choices: %s", excerpt(string(body)))
	}
	// These are failures of the server and not answers of the model, so they are not stored.
	switch first := c.Choices[0]; first.Finish {
	case "error", "abort", "aborted", "insufficient_system_resource":
		return faultf(transient, "the server gave up on the reply: %s %s", first.Finish, excerpt(plain(first.Error)))
	}
	return nil
}

func (s *server) chatBody(o chatOptions, p promptItem) object {
	body := object{}
	_ = json.Unmarshal(mustJSON(o.Sampling), &body) // its fields have the names that servers use
	body["model"], body["messages"], body["seed"] = s.role.Name, p.Messages, p.Seed
	if delete(body, "thinking"); o.Thinking != nil {
		body["chat_template_kwargs"] = object{"enable_thinking": *o.Thinking}
	}
	if o.Schema != nil {
		body["response_format"] = object{"type": "json_schema", "json_schema": object{"name": "answer", "schema": o.Schema, "strict": true}}
	}
	return body
}

func (s *server) chat(ctx context.Context, j *job, it item) (result, error) {
	prompt, o := it.value.(promptItem), j.Options.(chatOptions)
	c, err := s.completeChat(ctx, j, o, it)
	// A doubled cap may not fit the window, or the quota, that took the first one.
	for longer := prompt.Longer; longer > 0 && kindOf(err).refusesItem(); longer-- {
		o.MaxTokens /= 2
		c, err = s.completeChat(ctx, j, o, it)
	}
	if err != nil {
		return result{}, err
	}
	var text strings.Builder
	for _, m := range prompt.Messages {
		text.WriteString(m.Content + "\n")
	}
	if err := checkRead(c.Usage.Prompt, text.String()); err != nil {
		return result{}, err
	}
	first := c.Choices[0]
	reply := Reply{
		Text: string(first.Message.Content), Reasoning: cmp.Or(first.Message.Reasoning, first.Message.ReasoningContent),
		Finish: c.finish(o.MaxTokens), Model: c.Model, Fingerprint: c.Fingerprint,
	}
	return result{Tokens: c.Usage.Prompt, OutputTokens: c.Usage.Completion, raw: mustJSON(reply)}, nil
}

func (s *server) completeChat(ctx context.Context, j *job, o chatOptions, it item) (completion, error) {
	prompt := it.value.(promptItem)
	p := post{url: s.role.base() + "/chat/completions", body: s.chatBody(o, prompt), tokens: it.tokens + o.MaxTokens}
	c, err := s.complete(ctx, j, p)
	for tries := 1; tries <= 3 && kindOf(err) == badItem && relax(p.body, err.Error(), prompt.Seed, tries); tries++ {
		c, err = s.complete(ctx, j, p)
	}
	return c, err
}

// relax changes a request that was refused for its form, and reports whether it could.
func relax(body object, refusal string, seed, tries int) bool {
	switch constrained := body["response_format"] != nil; {
	case constrained && strings.Contains(refusal, "json_validate_failed") && tries == 1:
		body["seed"] = seed ^ 1<<30
	case constrained && containsAny(refusal, "json_validate_failed", "response_format", "json_schema"):
		delete(body, "response_format") // the answer is checked here in any case
	case body["max_tokens"] != nil && strings.Contains(refusal, "max_completion_tokens"):
		body["max_completion_tokens"] = body["max_tokens"]
		delete(body, "max_tokens")
	default:
		return false
	}
	return true
}
