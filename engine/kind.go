// Package engine plans and runs graphs of typed nodes, and caches each node's
// output by content. It knows nothing of law or ranking.
package engine

import (
	"context"
	"fmt"
	"reflect"
)

// A Node is a struct whose tagged fields are its inputs and settings.
//
//	in:"name"           the output of another node. A slice takes a list of
//	                    nodes, and an interface any output that implements it.
//	in:"name,optional"  may be left out; use a pointer, slice or interface
//	in:"name,fold"      the held-out fold's share of a node under --folds, and
//	                    nil otherwise. It is exempt from the rule against leaks.
//	param:"name"        a setting: bool, int, float64, string, time.Duration,
//	                    Path, Command, a Role, or a pointer, slice, string-keyed
//	                    map or tagged struct of these
//
// A param takes the options "required", "nokey" (it cannot change the output),
// "labels" (a Path that holds gold labels), "text" (a Path that is refused, before
// it is hashed, if it is a file larger than MaxText), "maybe" (a Path or Role that
// is left empty, with a notice, if it does not exist) and "used" (a list of roles,
// by default those behind the pipeline's other outputs), and the further tags min,
// max and enum:"a,b".
//
// Run must treat its inputs as read-only, because other steps share them, and
// must give the same output whatever the number of cores.
type Node[T any] interface {
	Run(ctx context.Context) (T, error)
}

// A Checker is a node, or a struct of settings, with rules that tags cannot
// state. Check runs at load time: inputs are empty then, but a list of inputs
// has its length and an optional pointer that is connected is not nil.
type Checker interface {
	Check() error
}

// A Reporter is a node that can stand under `report`. It names its metrics at
// load time, so that a repeated name is caught before anything runs.
type Reporter interface {
	MetricNames() []string
}

// A Kind is a node type, made by Define.
type Kind struct {
	// Name is what a pipeline writes after `use:`.
	Name string
	// Fields lists the inputs and settings in declaration order.
	Fields []Field
	// Output is the type of the value that the node makes.
	Output reflect.Type

	defaults reflect.Value
	run      func(ctx context.Context, node any) (any, error)
	keep     func(value any, keep func(query string) bool) any
	join     func(a, b any) any
}

// Define declares a kind from its node struct, filled with the defaults. It
// panics on a malformed tag, which is a mistake in the program.
func Define[N Node[T], T any](name string, defaults N) Kind {
	fields, err := fieldsOf(reflect.TypeFor[N]())
	if err != nil {
		panic(fmt.Sprintf("engine.Define(%q): %v", name, err))
	}
	k := Kind{
		Name:     name,
		Fields:   fields,
		Output:   reflect.TypeFor[T](),
		defaults: reflect.ValueOf(defaults),
		run:      func(ctx context.Context, node any) (any, error) { return node.(N).Run(ctx) },
	}
	var zero T
	if _, ok := any(zero).(Keyed[T]); ok {
		k.keep = func(v any, keep func(string) bool) any { return v.(Keyed[T]).Keep(keep) }
	}
	if _, ok := any(zero).(PerQuery[T]); ok {
		k.join = func(a, b any) any { return a.(PerQuery[T]).Join(b.(T)) }
	}
	return k
}

// Keep cuts a value of the kind's output to the ids that pass. It reports false
// if the type is not Keyed.
func (k *Kind) Keep(value any, keep func(id string) bool) (any, bool) {
	if k.keep == nil {
		return nil, false
	}
	return k.keep(value, keep), true
}
