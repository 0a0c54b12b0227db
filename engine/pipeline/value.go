package pipeline

import (
	"slices"
	"strconv"
	"strings"
)

// A Shape tells the forms of Value apart.
type Shape int

// The shapes of a Value.
const (
	Null Shape = iota
	Scalar
	List
	Map
)

// A Value is a piece of YAML. Scalars stay text until a field gives them a type,
// so that the id 001234 never becomes a number. Values are not changed once made.
type Value struct {
	Pos
	Shape  Shape
	Text   string
	Quoted bool
	// Keys holds a map's keys, and Items its values or a list's elements.
	Keys, Items []*Value
	// SplitKey is the key through which `$split.key` gave the value.
	SplitKey string

	// partial marks the fields that a run gives to a model which no file defines.
	partial bool
	size    int // how many values it expands to, less one
}

// Get returns the value under a map's key, or nil.
func (v *Value) Get(key string) *Value {
	if i := v.index(key); i >= 0 {
		return v.Items[i]
	}
	return nil
}

func (v *Value) index(key string) int {
	return slices.IndexFunc(v.Keys, func(k *Value) bool { return k.Text == key })
}

// Names returns a map's keys.
func (v *Value) Names() []string {
	names := make([]string, len(v.Keys))
	for i, k := range v.Keys {
		names[i] = k.Text
	}
	return names
}

// with returns a copy of a map in which the key has the value.
func (v *Value) with(key, item *Value) *Value {
	out := *v
	out.Keys, out.Items = slices.Clone(v.Keys), slices.Clone(v.Items)
	if i := v.index(key.Text); i >= 0 {
		out.Keys[i], out.Items[i] = key, item
	} else {
		out.Keys, out.Items = append(out.Keys, key), append(out.Items, item)
	}
	return &out
}

// Without returns a copy of a map that lacks the key.
func (v *Value) Without(key string) *Value {
	out := *v
	if i := v.index(key); i >= 0 {
		out.Keys, out.Items = slices.Delete(slices.Clone(v.Keys), i, i+1), slices.Delete(slices.Clone(v.Items), i, i+1)
	}
	return &out
}

// String returns the value as one line of YAML.
func (v *Value) String() string {
	parts := make([]string, len(v.Items))
	for i, item := range v.Items {
		if parts[i] = item.String(); v.Shape == Map {
			parts[i] = v.Keys[i].Text + ": " + parts[i]
		}
	}
	switch v.Shape {
	case Null:
		return "null"
	case List:
		return "[" + strings.Join(parts, ", ") + "]"
	case Map:
		return "{" + strings.Join(parts, ", ") + "}"
	}
	return v.Text
}

// Describe names the value in a message.
func (v *Value) Describe() string {
	if v.Shape == Scalar {
		return strconv.Quote(v.Text)
	}
	return [...]string{Null: "nothing", List: "a list", Map: "a map"}[v.Shape]
}

func (v *Value) measure() {
	v.size = len(v.Text) / 64
	for _, item := range v.Items {
		v.size = min(v.size+item.size+1, MaxValues+1)
	}
}
