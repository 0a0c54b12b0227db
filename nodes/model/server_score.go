package model

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"strings"
)

func (s *server) score(ctx context.Context, j *job, items []item) (results []result, err error) {
	o := j.Options.(scoreOptions)
	pairs, cuts := make([]pairItem, len(items)), make([]int, len(items))
	for i, it := range items {
		if pairs[i], cuts[i], err = s.fitPair(ctx, it.value.(pairItem), o); err != nil {
			return nil, err
		}
	}
	return s.shrinkToFit(ctx, cuts, []*string{&pairs[0].Document, &pairs[0].Query}, func() ([]result, error) {
		if o.Template == "" {
			return s.rerank(ctx, j, items, pairs)
		}
		r, err := s.yesNo(ctx, j, o, o.prompt(pairs[0]))
		return []result{r}, err
	})
}

// prompt fills the template in one pass, so that braces in a text stay text.
func (o scoreOptions) prompt(p pairItem) string {
	return strings.NewReplacer("{instruction}", o.Instruction, "{query}", p.Query, "{document}", p.Document).Replace(o.Template)
}

// fitPair cuts each side to its budget, and both to the role's max_length. The
// template is never cut. Without a budget of its own the query may take half of
// the room, whatever the document, so that one query's pairs can share a request.
func (s *server) fitPair(ctx context.Context, p pairItem, o scoreOptions) (pairItem, int, error) {
	room := math.MaxInt32
	if s.role.MaxLength > 0 {
		frame, err := s.fit(ctx, o.prompt(pairItem{}), room)
		if err != nil {
			return p, 0, err
		}
		if room = s.role.MaxLength - frame.tokens - specialTokens; room < 2 {
			return p, 0, fmt.Errorf("max_length is %d, and the template alone takes %d tokens", s.role.MaxLength, frame.tokens)
		}
	}
	budget := room / 2
	if o.QueryTokens > 0 && o.QueryTokens < room {
		budget = o.QueryTokens
	}
	query, document := piece{text: p.Query}, piece{text: p.Document}
	var err error
	if len(p.Query) > budget || s.role.MaxLength > 0 {
		query, err = s.fit(ctx, p.Query, budget)
	}
	if budget = within(room-query.tokens, o.DocumentTokens); err == nil && len(p.Document) > budget {
		document, err = s.fit(ctx, p.Document, budget)
	}
	return pairItem{query.text, document.text}, query.cut + document.cut, err
}

func (s *server) rerank(ctx context.Context, j *job, items []item, pairs []pairItem) (results []result, err error) {
	documents := make([]string, len(pairs))
	for i, pair := range pairs {
		documents[i] = pair.Document
	}
	p := post{url: s.role.base() + "/rerank", tokens: tokensOf(items)}
	p.body = object{"model": s.role.Name, "query": pairs[0].Query, "documents": documents, "top_n": len(documents)}
	switch s.description().dialect {
	case tei:
		p.url, p.body = s.root()+"/rerank", object{"query": pairs[0].Query, "texts": documents, "truncate": false}
	case ollama:
		return nil, errors.New("the server is Ollama, which has no rerank route: give the role a template for yes_no scoring")
	}
	p.read = func(body []byte) (err error) {
		var reply struct {
			Results []entry
			Usage   usage
		}
		var into any = &reply
		if bytes.HasPrefix(bytes.TrimSpace(body), []byte("[")) {
			into = &reply.Results
		}
		if err := decode(body, into); err != nil {
			return err
		}
		if results, err = byIndex(reply.Results, len(pairs)); err == nil {
			share(cmp.Or(reply.Usage.Prompt, reply.Usage.Total), items, results)
		}
		return err
	}
	err = s.post(ctx, j, p)
	return results, err
}

// topTokens is the most log-probabilities that vLLM and Ollama will list.
const topTokens = 20

type candidate struct {
	Token   string
	Logprob *float64
}

type position struct {
	Top []candidate `json:"top_logprobs"`
}

// logprobs has both the chat shape and the legacy one. llama-server uses the first on every route.
type logprobs struct {
	Content []position
	Top     []map[string]*float64 `json:"top_logprobs"`
}

// first returns the candidates for the first token of the reply.
func (l *logprobs) first() (top []candidate) {
	if l != nil && len(l.Content) > 0 {
		return l.Content[0].Top
	}
	if l != nil && len(l.Top) > 0 {
		for token, logprob := range l.Top[0] {
			top = append(top, candidate{token, logprob})
		}
	}
	return top
}

func (s *server) yesNo(ctx context.Context, j *job, o scoreOptions, prompt string) (result, error) {
	p := post{url: s.role.base() + "/completions", tokens: estimateTokens(prompt) + 1}
	p.body = object{"model": s.role.Name, "prompt": prompt, "max_tokens": 1, "temperature": 0, "logprobs": topTokens}
	chat := o.Scoring == "chat_yes_no"
	if chat {
		sampling := Sampling{MaxTokens: 1, Temperature: new(0.0), Thinking: o.Thinking, ReasoningEffort: o.ReasoningEffort}
		p.url, p.body = s.role.base()+"/chat/completions", s.chatBody(chatOptions{Sampling: sampling}, promptItem{Messages: Turns("", prompt)})
		p.body["logprobs"], p.body["top_logprobs"] = true, topTokens
	}
	c, err := s.complete(ctx, j, p)
	if err == nil {
		err = checkRead(c.Usage.Prompt, prompt)
	}
	if err != nil {
		return result{}, err
	}
	r, err := odds(c.Choices[0].Logprobs.first(), o.Yes, o.No, chat)
	r.Usage = Usage{Tokens: c.Usage.Prompt, OutputTokens: 1}
	return r, err
}

// odds returns the probability of yes against no. With loose, as for a chat
// model that was not trained on these very tokens, case and spaces are ignored.
func odds(top []candidate, yes, no string, loose bool) (result, error) {
	const absent = -9999 // vLLM's placeholder
	labels, best, lowest := [2]string{yes, no}, [2]float64{absent, absent}, 0.0
	var seen []string
	for _, c := range top {
		if c.Logprob == nil || *c.Logprob <= absent {
			continue
		}
		seen, lowest = append(seen, c.Token), min(lowest, *c.Logprob)
		for i, label := range labels {
			if c.Token == label || loose && strings.EqualFold(strings.TrimSpace(c.Token), strings.TrimSpace(label)) {
				best[i] = max(best[i], *c.Logprob)
			}
		}
	}
	switch {
	case len(top) == 0:
		return result{}, errors.New("the server returned no log-probabilities, which yes_no scoring needs")
	case best[0] == absent && best[1] == absent:
		return result{}, faultf(badItem, "neither %q nor %q is among the likeliest next tokens, %q: check the role's template, yes and no", yes, no, seen)
	case len(seen) == 1:
		// The bound would be the one label's own value, and the score always a half.
		return result{}, errors.New("the server lists only the likeliest token, and yes_no scoring needs the next ones too")
	}
	score := 1 / (1 + math.Exp(max(best[1], lowest)-max(best[0], lowest)))
	return result{Score: mustJSON(score), bounded: best[0] == absent || best[1] == absent}, nil
}
