package engine

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"maps"
	"reflect"
	"slices"

	"colieeflow/cache"
)

// Cross-validation adds three kinds of step to a plan. Training labels are cut
// where they are read, so no fold can see its own. Everything that needs no
// labels runs once for all folds, and is cut where it first meets them.

const (
	trainSplit  = "train"
	queriesNode = "queries"
)

// A division gives each query its fold, and says which ones --limit leaves out.
type division struct {
	Fold    map[string]int
	Skipped map[string]bool
}

// divide deals the queries out to folds, related ones together.
type divide struct {
	Queries QuerySet `in:"queries"`
	Folds   int      `param:"folds"`
	Limit   int      `param:"limit"`
}

func (n divide) Run(context.Context) (division, error) {
	d := division{Fold: map[string]int{}, Skipped: map[string]bool{}}
	groups := n.Queries.Groups()
	members := map[cache.Digest][]string{}
	for i, id := range slices.Sorted(maps.Keys(groups)) {
		hash := cache.Sum([]byte(groups[id]))
		members[hash] = append(members[hash], id)
		if n.Limit > 0 && i >= n.Limit {
			d.Skipped[id] = true
		}
	}
	if len(members) < n.Folds {
		return d, BadInput(fmt.Sprintf("--folds %d", n.Folds), 0, "the training queries form only %d unrelated groups", len(members))
	}
	// Large groups go first, each to the smallest fold, which keeps the folds level.
	hashes := slices.SortedFunc(maps.Keys(members), func(a, b cache.Digest) int {
		return cmp.Or(len(members[b])-len(members[a]), bytes.Compare(a[:], b[:]))
	})
	sizes := make([]int, max(n.Folds, 1))
	for _, hash := range hashes {
		fold := slices.Index(sizes, slices.Min(sizes))
		sizes[fold] += len(members[hash])
		for _, id := range members[hash] {
			d.Fold[id] = fold + 1
		}
	}
	return d, nil
}

// A share is the part of a value that belongs to some queries.
type share struct {
	Value    any      `in:"value"`
	Division division `in:"division"`
	// Fold is 0 for all the evaluated queries.
	Fold int `param:"fold"`
	// Rest asks for everything outside the fold.
	Rest bool `param:"rest"`

	of *Kind
}

func (n share) Run(context.Context) (any, error) {
	return n.of.keep(n.Value, func(id string) bool {
		fold, known := n.Division.Fold[id]
		if n.Rest {
			return fold != n.Fold
		}
		return known && !n.Division.Skipped[id] && (n.Fold == 0 || fold == n.Fold)
	}), nil
}

// join pools the folds' predictions.
type join struct {
	Parts []any `in:"parts"`

	of *Kind
}

func (n join) Run(context.Context) (any, error) {
	all := n.Parts[0]
	for _, part := range n.Parts[1:] {
		all = n.of.join(all, part)
	}
	return all, nil
}

var (
	divideKind = Define("folds.divide", divide{})
	shareKind  = Define("folds.share", share{})
	joinKind   = Define("folds.join", join{})
)

// Added reports whether --folds or --limit added the step.
func (s *Step) Added() bool {
	return s.Kind.Name == divideKind.Name || s.Kind.Name == shareKind.Name || s.Kind.Name == joinKind.Name
}

// insert makes a step that no node declares, named after the step like. A share
// or a join has the type of that step.
func (b *builder) insert(kind Kind, config any, like *Step, fold int, inputs ...*Step) *Step {
	if kind.Output.Kind() == reflect.Interface {
		kind.Output, kind.keep, kind.join = like.Kind.Output, like.Kind.keep, like.Kind.join
	}
	s := &Step{Node: like.Node, Split: like.Split, Fold: fold, Kind: &kind, config: reflect.ValueOf(config)}
	s.Settings = (&renderer{}).settings(s.config)
	s.key = append(slices.Clip(s.Settings), Line{"type", kind.Output.String()})
	for i, in := range inputs {
		s.Inputs = append(s.Inputs, Input{&kind.Fields[min(i, len(kind.Fields)-1)], in})
	}
	return b.merge(b.intern(string(appendLines([]byte(kind.Name), s.Settings))), s)
}

// cut returns a step that keeps some queries' share of another's value.
func (b *builder) cut(s *Step, part share) *Step {
	queries := b.follow(edge{node: queriesNode, split: b.Split, at: b.file.Pos}, view{})
	if queries == nil {
		return s
	}
	if kind := queries.step.Kind; kind.keep == nil || !kind.Output.Implements(reflect.TypeFor[QuerySet]()) {
		b.errors.Addf(queries.decl.at, "--folds and --limit cannot divide %s, which makes %s", queriesNode, typeName(kind.Output))
		return s
	}
	part.of = s.Kind
	divided := b.insert(divideKind, divide{Folds: b.Folds, Limit: b.Limit}, queries.step, 0, queries.step)
	return b.insert(shareKind, part, s, part.Fold, s, divided)
}

// share returns what a node that differs by fold takes from an input that does not.
func (b *builder) share(n, in *built, e edge, at view) *Step {
	kind, from := in.step.Kind, at.through(e)
	byQuery := kind.join != nil || kind.keep != nil && e.field.Name == queriesNode
	if !n.fitted || in.fitted || !byQuery || at.fold == 0 || from.split != trainSplit {
		return in.step
	}
	return b.cut(in.step, share{Fold: at.fold, Rest: !from.evaluated})
}

// limit applies --limit where the evaluated queries enter the graph.
func (b *builder) limit(n *built, at nodeInView) {
	loaded := n.step.Kind.join != nil && len(n.decl.paths) > 0
	if b.Limit > 0 && at.evaluated && (at.node == queriesNode || loaded) {
		n.step = b.cut(n.step, share{})
	}
}

// pool builds a node over all folds. It declines a node, such as a metric or a
// writer, that must instead be applied to pooled inputs.
func (b *builder) pool(at nodeInView) (n *built, ok bool) {
	if b.Folds == 0 || at.fold > 0 || !at.evaluated {
		return nil, false
	}
	inFold := func(fold int) *built {
		return b.follow(edge{node: at.node, at: b.file.Pos}, view{at.split, fold, true})
	}
	first := inFold(1)
	if first == nil || !first.fitted {
		return first, true
	}
	if first.gold != nil || first.step.Kind.join == nil {
		return nil, false
	}
	n = &built{fitted: true}
	var parts []*Step
	for fold := 1; fold <= b.Folds; fold++ {
		part := inFold(fold)
		if part == nil {
			return nil, true
		}
		n.inputs, parts = append(n.inputs, part), append(parts, b.cut(part.step, share{Fold: fold}))
	}
	n.step = b.insert(joinKind, join{of: first.step.Kind}, first.step, 0, parts...)
	return n, true
}
