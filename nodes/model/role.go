// Package model calls embedders, rerankers and chat models, over HTTP or over
// a child's standard input and output, and remembers every answer by item.
package model

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"net/url"
	"regexp"
	"strings"
	"time"

	"colieeflow/engine"
)

// The backends.
const (
	OpenAI  = "openai"
	Local   = "local"
	Command = "command"
)

// A Role is one entry of a models file.
type Role struct {
	// Backend is openai (a server), local (the built-in worker) or command (your own program).
	Backend string `param:"backend,required" enum:"openai,local,command"`
	// Name is the model's name on its server, or a Hugging Face id or a folder.
	Name string `param:"name"`
	// Folder is the name again, as a path if it is one. A server gets the name as written.
	Folder engine.NameOrPath `param:"name"`
	// Revision is a hub model's commit, tag or branch. For a server it is your
	// label for the weights, and takes the URL out of the model's identity.
	Revision string `param:"revision"`
	// Homepage is where the weights are published.
	Homepage string `param:"homepage,nokey"`
	// Released is the day on which the weights were published, as YYYY-MM-DD.
	Released string `param:"released,nokey"`

	// URL is the server's base address, such as http://127.0.0.1:8000/v1.
	URL string `param:"url"`
	// KeyEnv names the environment variable that holds the API key.
	KeyEnv string `param:"key_env,nokey"`
	// Start launches the server when a call needs it. It is stopped when another model needs its device.
	Start engine.Command `param:"start,nokey"`
	// Extra holds fields to add to each request to a server (null removes one), or to pass to a command.
	Extra engine.JSON `param:"extra"`

	// Command is the program of the command backend.
	Command engine.Command `param:"command"`
	// FineTunes says that the command implements the worker's fit_lora operation.
	FineTunes bool `param:"fine_tunes"`
	// Files lists further files and folders on which the answers depend.
	Files []engine.Path `param:"files"`
	// Python is an interpreter that has the worker's packages, used in place of uv.
	Python string `param:"python,nokey"`
	// Device is where the model loads, such as cpu or cuda:1; by default a GPU
	// if there is one. Models that name the same device load in turn.
	Device string `param:"device,nokey"`
	// Dtype is the precision of a local model.
	Dtype string `param:"dtype" enum:"fp32,bf16,fp16"`
	// Layers keeps only the first so many layers of a local encoder; 0 keeps all.
	Layers int `param:"layers" min:"0"`
	// MaxLength is the most tokens that the model reads at once; 0 is the model's own limit.
	// It sets Ollama's window. A chat prompt for a server is never cut.
	MaxLength int `param:"max_length" min:"0"`

	// Instruction fills {instruction} in the prefixes and the template, unless the node has its own.
	Instruction string `param:"instruction"`
	// QueryPrefix goes before each query that is embedded.
	QueryPrefix string `param:"query_prefix"`
	// DocumentPrefix goes before each document that is embedded.
	DocumentPrefix string `param:"document_prefix"`
	// Pooling makes one vector of a local model's token vectors; auto follows the model's files.
	Pooling string `param:"pooling" enum:"auto,mean,cls,last"`

	// Scoring is how a pair is scored: by a classifier head (a server's rerank
	// route), or by the odds of yes against no as the next token. With auto, a
	// template means yes_no, and otherwise a local model's architecture decides.
	// chat_yes_no sends the template as a chat message, for servers with no raw completions.
	Scoring string `param:"scoring" enum:"auto,classifier,yes_no,chat_yes_no"`
	// Template is the whole prompt of yes_no scoring, with {query}, {document} and perhaps {instruction}.
	Template string `param:"template"`
	// Yes is the token that means relevant.
	Yes string `param:"yes"`
	// No is the token that means irrelevant.
	No string `param:"no"`
	// Probe tests a server once before it is trusted: a reranker must rank an
	// obvious pair, and an embedder must read the longest text to its end.
	Probe bool `param:"probe,nokey"`

	Sampling
	// Constrain makes a local model end each reply with the likeliest of the
	// answers that the node allows. It is for models too small to follow a format.
	Constrain bool `param:"constrain"`
	// AnswerInReasoning reads the answer from the reasoning field when a server leaves the content empty.
	AnswerInReasoning bool `param:"answer_in_reasoning"`

	// Batch is the most items in one request; 0 picks a size for the backend.
	Batch int `param:"batch,nokey" min:"0"`
	// Concurrency is the most requests that a server has at once.
	Concurrency int `param:"concurrency,nokey" min:"1"`
	// RequestsPerMinute limits the rate of requests to a server; 0 is no limit.
	RequestsPerMinute float64 `param:"requests_per_minute,nokey" min:"0"`
	// TokensPerMinute limits the rate of tokens, estimated before sending; 0 is no limit.
	TokensPerMinute float64 `param:"tokens_per_minute,nokey" min:"0"`
	// Timeout bounds one request to a server, with the reading of its reply.
	Timeout time.Duration `param:"timeout,nokey"`
	// Retries is how often a failed request is sent again.
	Retries int `param:"retries,nokey" min:"0"`
	// Wait is how long a server may be down, loading or over its quota before the run stops.
	Wait time.Duration `param:"wait,nokey"`

	role string
}

// Sampling holds the settings of generation. What is unset is left to the model.
type Sampling struct {
	// Temperature flattens the choice of tokens; 0 is greedy.
	Temperature *float64 `param:"temperature" min:"0" json:"temperature,omitempty"`
	// TopP keeps the likeliest tokens up to this total probability.
	TopP *float64 `param:"top_p" min:"0" max:"1" json:"top_p,omitempty"`
	// TopK keeps this many of the likeliest tokens.
	TopK *int `param:"top_k" json:"top_k,omitempty"`
	// MinP drops tokens below this share of the likeliest one's probability.
	MinP *float64 `param:"min_p" min:"0" max:"1" json:"min_p,omitempty"`
	// MaxTokens caps a reply, with its reasoning. It overrides the node's own cap.
	MaxTokens int `param:"max_tokens" min:"0" json:"max_tokens,omitempty"`
	// Seed is the base from which each sample's seed is drawn.
	Seed int `param:"seed" json:"-"`
	// Thinking turns a model's reasoning on or off through its chat template.
	Thinking *bool `param:"thinking" json:"thinking,omitempty"`
	// ReasoningEffort is sent as it is; none turns reasoning off on Ollama and hosted APIs.
	ReasoningEffort string `param:"reasoning_effort" json:"reasoning_effort,omitempty"`
}

const defaultWait = 30 * time.Minute

// Defaults implements engine.Role.
func (r *Role) Defaults(role string) {
	*r = Role{
		role: role, Dtype: "fp32", Pooling: "auto", Scoring: "auto", Yes: "yes", No: "no", Probe: true,
		Concurrency: 8, Timeout: 30 * time.Minute, Retries: 5, Wait: defaultWait,
	}
}

// String returns the role's name in the models file.
func (r *Role) String() string { return r.role }

// Tunable reports whether the model can be fine-tuned.
func (r *Role) Tunable() bool { return r.Backend == Local || r.FineTunes }

// source is what a child loads: a folder's absolute path, or a name.
func (r *Role) source() string { return cmp.Or(string(r.Folder), r.Name) }

var variableName = regexp.MustCompile(`^[A-Z_][A-Z0-9_]*$`)

// Check implements engine.Checker.
func (r *Role) Check() error {
	var faults []error
	fault := func(when bool, format string, args ...any) {
		if when {
			faults = append(faults, fmt.Errorf(format, args...))
		}
	}
	only := func(set bool, field, backend string) {
		fault(set && r.Backend != backend, "%s is a setting of the %s backend, not of %s", field, backend, r.Backend)
	}
	only(r.URL != "", "url", OpenAI)
	only(r.KeyEnv != "", "key_env", OpenAI)
	only(len(r.Start.Argv) > 0, "start", OpenAI)
	only(len(r.Command.Argv) > 0, "command", Command)
	only(r.FineTunes, "fine_tunes", Command)
	only(r.Scoring == "chat_yes_no", "scoring: chat_yes_no", OpenAI)
	only(r.Layers > 0, "layers", Local)
	only(r.Python != "", "python", Local)
	fault(r.Constrain && r.Backend == OpenAI, "constrain is not a setting of the openai backend")
	fault(r.Backend != Command && r.Name == "", "the %s backend needs a name", r.Backend)
	fault(r.Backend == Command && len(r.Command.Argv) == 0, "the command backend needs a command")
	if r.Backend == OpenAI {
		// These messages do not quote the value, which may hold a key.
		u, err := url.Parse(r.URL)
		valid := err == nil && (u.Scheme == "http" || u.Scheme == "https") && u.Host != ""
		fault(!valid, "the openai backend needs a url such as http://127.0.0.1:8000/v1")
		fault(valid && (u.User != nil || u.RawQuery != ""), "url may hold no password and no query: put the key in a variable and name it in key_env")
		fault(r.KeyEnv != "" && !variableName.MatchString(r.KeyEnv), "key_env is the name of an environment variable, in capitals, and not the key itself")
		fault(strings.HasSuffix(r.Scoring, "yes_no") && r.Template == "", "%s scoring on a server needs a template", r.Scoring)
		fault(r.Scoring == "classifier" && r.Template != "", "a server's rerank route applies its own template: remove template, or set scoring: yes_no")
	}
	fault(r.Template != "" && (!strings.Contains(r.Template, "{query}") || !strings.Contains(r.Template, "{document}")),
		"template needs both {query} and {document}")
	fault(r.Yes == r.No || r.Yes == "" || r.No == "", "yes and no must be two different tokens")
	fault(r.Timeout <= 0 || r.Wait < 0, "timeout must be positive, and wait may not be negative")
	if r.Extra != "" {
		var fields map[string]json.RawMessage
		fault(json.Unmarshal([]byte(r.Extra), &fields) != nil, "extra must be a map, such as {dimensions: 256}")
	}
	if r.Released != "" {
		_, err := time.Parse(time.DateOnly, r.Released)
		fault(err != nil, "released must be a day such as 2025-06-05")
	}
	return errors.Join(faults...)
}
