package model

import "encoding/json"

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
	Weights string            `json:"weights,omitempty"`
	Options json.RawMessage   `json:"options"`
	Items   []json.RawMessage `json:"items"`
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
}

type chatOptions struct {
	Sampling
	Schema json.RawMessage `json:"schema,omitempty"`
}
