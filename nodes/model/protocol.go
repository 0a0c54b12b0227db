package model

import (
	"encoding/json"
	"errors"
	"fmt"
)

// A request is one line on a child's standard input. The HTTP backend takes
// the same value and translates it. The child answers with any number of
// progress lines and then one reply, and exits when its input ends.
//
//	op      options         item                result
//	embed   none            {text}              {vector}: numbers, or base64 of little-endian float32
//	score   scoreOptions    {query, document}   {score}
//	chat    chatOptions     {messages, seed, choices}  {text, reasoning, finish: "stop" or "length"}
//	fetch   none            {}                  {}, once the model's files are on this machine
//
// Nodes define further operations through Call and Train. Any result may add
// the counts of Usage, or be {error} to fail that item alone.
type request struct {
	Op    string   `json:"op"`
	Model settings `json:"model"`
	// Weights is a folder of fine-tuned weights to load over the model.
	Weights string          `json:"weights,omitempty"`
	Options json.RawMessage `json:"options"`
	Items   []any           `json:"items"`
	// Checkpoints and Output are folders, for Train. The first outlives a kill;
	// the second starts empty, and what is left in it becomes the Weights.
	Checkpoints string `json:"checkpoints,omitempty"`
	Output      string `json:"output,omitempty"`
}

// settings tell a child which model to use. A child holds one model at a time,
// and frees it before it loads another.
type settings struct {
	Name      string          `json:"name"`     // a hub id, or a folder's absolute path
	Revision  string          `json:"revision"` // the pinned commit of a hub model
	Device    string          `json:"device"`   // "" for the best there is
	Dtype     string          `json:"dtype"`
	Pooling   string          `json:"pooling"`
	MaxLength int             `json:"max_length"` // 0 for the model's own limit
	Layers    int             `json:"layers,omitempty"`
	Extra     json.RawMessage `json:"extra,omitempty"`
}

// A reply is one line on a child's standard output.
type reply struct {
	// Results has one entry for each item, in order.
	Results []json.RawMessage `json:"results"`
	// Progress is [done, total], on a line that is not yet the reply.
	Progress []int `json:"progress"`
	// Error fails the request. With OutOfMemory it is sent again in halves; with
	// Fatal no item can succeed, as when the model does not load. Otherwise the
	// batch is split to find the item at fault.
	Error       string `json:"error"`
	OutOfMemory bool   `json:"out_of_memory"`
	Fatal       bool   `json:"fatal"`
}

func parseReply(line []byte) (*reply, error) {
	if line[0] != '{' {
		return nil, fmt.Errorf("the command printed %q, which is not a JSON object: logs belong on standard error", excerpt(string(line)))
	}
	var rep reply
	if err := unmarshalReply(line, &rep); err != nil {
		// Python writes NaN as a bare word, so one item can spoil the line.
		return nil, faultf(badItem, "the reply cannot be read (%v): %s", err, excerpt(string(line)))
	}
	if rep.Results == nil && rep.Progress == nil && rep.Error == "" {
		return nil, fmt.Errorf(`the reply has neither "results" nor "error": %s`, excerpt(string(line)))
	}
	return &rep, nil
}

func (rep *reply) results(items int) ([]result, error) {
	switch {
	case rep.Fatal:
		return nil, errors.New(rep.Error)
	case rep.OutOfMemory:
		return nil, faultf(tooMany, "out of memory: %s", rep.Error)
	case rep.Error != "":
		return nil, faultf(badItem, "%s", rep.Error)
	case len(rep.Results) != items:
		return nil, fmt.Errorf("the reply has %d results for %d items", len(rep.Results), items)
	}
	results := make([]result, items)
	for i, raw := range rep.Results {
		if err := unmarshalReply(raw, &results[i]); err != nil {
			results[i].Error = fmt.Sprintf(`the result should be an object such as {"score": 0.5}, and is %s`, excerpt(string(raw)))
		}
		results[i].raw = raw
	}
	return results, nil
}

// A result is either backend's answer to one item, not yet checked.
type result struct {
	Usage
	Error  string          `json:"error"`
	Vector json.RawMessage `json:"vector"`
	Score  json.RawMessage `json:"score"`

	// raw is the whole object.
	raw json.RawMessage
	// values is Vector, decoded.
	values []float32
	// bounded says that a score rests on a bound for the odds of yes or no.
	bounded bool
}

func (r result) failure() error {
	if r.Error != "" {
		return errors.New(r.Error)
	}
	return nil
}

// Usage counts the tokens of one item.
type Usage struct {
	// Tokens is how many the model read.
	Tokens int `json:"tokens,omitempty"`
	// OutputTokens is how many it wrote.
	OutputTokens int `json:"output_tokens,omitempty"`
	// Cut is how many were dropped to make the item fit. The step's note sums it.
	Cut int `json:"cut,omitempty"`
}

type scoreOptions struct {
	Scoring     string `json:"scoring"`
	Template    string `json:"template"`
	Instruction string `json:"instruction"`
	Yes         string `json:"yes"`
	No          string `json:"no"`
	// QueryTokens and DocumentTokens are budgets; 0 is none.
	QueryTokens    int `json:"query_tokens"`
	DocumentTokens int `json:"document_tokens"`
	// Thinking and ReasoningEffort are set for chat_yes_no alone.
	Thinking        *bool  `json:"thinking,omitempty"`
	ReasoningEffort string `json:"reasoning_effort,omitempty"`
}

type chatOptions struct {
	Sampling
	Schema json.RawMessage `json:"schema,omitempty"`
}
