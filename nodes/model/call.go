package model

import (
	"context"
	"encoding/json"
	"fmt"
)

// An Op is an operation of the worker, or of a user's command, beyond embed, score and chat.
type Op struct {
	Name string
	// Options is sent as JSON with each batch, and is part of each item's key.
	Options any
	Weights *Weights
	// Batch is the most items in one request, where the role sets none; 0 is the default.
	Batch int
	// Placeholder, if set, makes up the result for an item's Value in a dry run,
	// so that the calls of later steps can be estimated.
	Placeholder func(value any) any
}

// An Item is one input of Call. Value is sent as JSON.
type Item struct {
	ID    string
	Value any
}

func jsonItem(id string, value any) (item, error) {
	text, err := json.Marshal(value)
	return item{id: id, value: value, digest: digestOf(string(text)), tokens: estimateTokens(string(text))}, err
}

// Call returns the result of op for each item, decoded from JSON.
func Call[T any](ctx context.Context, r *Role, op Op, inputs []Item) ([]T, error) {
	items := make([]item, len(inputs))
	for i, in := range inputs {
		var err error
		if items[i], err = jsonItem(in.ID, in.Value); err != nil {
			return nil, fmt.Errorf("%s: %w", in.ID, err)
		}
	}
	j, err := r.newJob(ctx, op, items)
	if err != nil {
		return nil, err
	}
	j.pack = func(r result) ([]byte, error) { return r.raw, json.Unmarshal(r.raw, new(T)) }
	if op.Placeholder != nil {
		j.placeholder = func(i int) []byte { return mustJSON(op.Placeholder(inputs[i].Value)) }
	}
	if err := j.run(ctx); err != nil {
		return nil, err
	}
	values := make([]T, len(items))
	for i, a := range j.answers {
		if err := json.Unmarshal(a.payload, &values[i]); err != nil {
			return nil, fmt.Errorf("%s: %w", items[i].id, err)
		}
	}
	noteCuts(ctx, "inputs", j.answers)
	return values, nil
}
