package model

import (
	"context"
	"encoding/json"
	"errors"
	"io"

	"colieeflow/engine"
)

var errSoon = errors.New("the model backends have not landed yet")

// Identity implements engine.Role.
func (r *Role) Identity(context.Context) ([]engine.Line, error) { return nil, errSoon }

// A Text is something to embed. Here and below, ID names the item in errors and is never sent.
type Text struct{ ID, Text string }

// EmbedOptions are a node's settings for Embed.
type EmbedOptions struct {
	// Query selects the role's query prefix in place of its document prefix.
	Query bool
	// Instruction replaces the role's.
	Instruction string
	Weights     *Weights
}

// Embeddings are vectors of unit length, one row for each text.
type Embeddings struct {
	// Space is a digest of the model and its weights.
	Space string
	Dim   int
	Data  []float32
}

// Embed returns a vector for each text. Like every call, it takes all of a
// step's items at once, reports progress, and notes how much text was cut.
func (r *Role) Embed(context.Context, []Text, EmbedOptions) (Embeddings, error) {
	return Embeddings{}, errSoon
}

// A Pair is a query and a document to score.
type Pair struct{ ID, Query, Document string }

// ScoreOptions are a node's settings for Score.
type ScoreOptions struct {
	// Instruction replaces the role's.
	Instruction string
	// QueryTokens and DocumentTokens cut each side to a budget; 0 is none.
	QueryTokens, DocumentTokens int
	Weights                     *Weights
}

// Score returns each pair's relevance. With yes_no scoring that is the
// probability of yes against no.
func (r *Role) Score(context.Context, []Pair, ScoreOptions) ([]float64, error) { return nil, errSoon }

// ScoreSettings returns the `options` object that Score would send, for an
// operation that must build the same prompts, such as fine-tuning.
func (r *Role) ScoreSettings(ScoreOptions) json.RawMessage { return nil }

// A Message is one turn of a chat.
type Message struct {
	Role    string `json:"role"`
	Content string `json:"content"`
}

// A Prompt is one chat. Prompts that differ in Sample or Attempt are separate
// calls with separate seeds.
type Prompt struct {
	ID              string
	Messages        []Message
	Sample, Attempt int
	// Choices lists the ways in which a reply may end. It is sent only where the role sets constrain.
	Choices []string
}

// ChatOptions are a node's settings for Chat and Ask.
type ChatOptions struct {
	// MaxTokens caps a reply, where the role sets no cap.
	MaxTokens int
	// Temperature replaces the role's.
	Temperature *float64
	// Schema is a JSON Schema that the server is asked to follow. It may not.
	Schema json.RawMessage
	// Attempts is how many replies Ask tries for one prompt; 0 means 3.
	Attempts int
	Weights  *Weights
}

// A Reply is what a model said, as it said it.
type Reply struct {
	Text      string `json:"text"`
	Reasoning string `json:"reasoning,omitempty"`
	// Finish is "stop" for a complete reply.
	Finish string `json:"finish"`
	Usage
}

// Answer returns the text after any thinking, or an error that says why the reply holds no answer.
func (Reply) Answer() (string, error) { return "", errSoon }

// Chat returns the raw reply to each prompt.
func (r *Role) Chat(context.Context, []Prompt, ChatOptions) ([]Reply, error) { return nil, errSoon }

// Ask returns each prompt's answer as read by parse, which gets the prompt's
// index and the text after any thinking. Where there is no answer, or parse
// fails, it asks again as the next attempt. Prompts that stay unanswered are
// listed in an *ItemErrors, which comes with the other prompts' values.
func Ask[T any](context.Context, *Role, []Prompt, ChatOptions, func(i int, answer string) (T, error)) ([]T, error) {
	return nil, errSoon
}

// An ItemError is the failure of one item of a call.
type ItemError struct {
	Index int
	ID    string
	Err   error
}

// ItemErrors lists the items that failed. The others' answers are stored.
type ItemErrors struct {
	Items []ItemError
	Total int
}

func (e *ItemErrors) Error() string { return "items failed" }

// ErrUnreadable marks an ItemError of Ask whose replies arrived and held no usable answer.
var ErrUnreadable = errors.New("no readable answer")

// An Op is an operation of the worker, or of a user's command, beyond embed, score and chat.
type Op struct {
	Name string
	// Options is sent as JSON with each batch, and is part of each item's key.
	Options any
	Weights *Weights
	// Batch is the most items in one request, where the role sets none; 0 is the default.
	Batch int
}

// An Item is one input of Call. Value is sent as JSON.
type Item struct {
	ID    string
	Value any
}

// Call returns the result of op for each item, decoded from JSON.
func Call[T any](context.Context, *Role, Op, []Item) ([]T, error) { return nil, errSoon }

// Train sends op with data as its one item, and returns the files that it
// leaves in its output folder. It is memoised like any item, and after a kill
// it is given the same checkpoint folder.
func (r *Role) Train(context.Context, Op, any) (Weights, error) { return Weights{}, errSoon }

// Weights are the files that Train made. They are a node's value.
type Weights struct {
	// Base identifies the model that was trained; a call with another is an error.
	Base string
	// Files maps each relative name to its content's digest.
	Files map[string]string
	// Report is the result object of the operation, in JSON.
	Report string
}

// Show implements engine.Shower.
func (Weights) Show(io.Writer) error { return errSoon }

// ExportFolder implements engine.FolderExporter.
func (Weights) ExportFolder(context.Context, string) error { return errSoon }
