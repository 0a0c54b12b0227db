package engine

import (
	"cmp"
	"encoding/binary"
	"slices"
	"strings"

	"colieeflow/engine/pipeline"
)

// A view is the part of the data for which a node is built.
type view struct {
	split string
	// fold counts from 1. With 0 under --folds, the folds' predictions are pooled.
	fold int
	// evaluated is false below an `@`.
	evaluated bool
}

// A built is a node in a view.
type built struct {
	step   *Step
	decl   *declaration
	inputs []*built
	// fitted is set when the value differs from fold to fold.
	fitted bool
	// gold leads to the labels of the evaluated split, and seen does so through an `@`.
	gold, seen *trail
	// unlabelled says why those labels are missing.
	unlabelled string
	required   bool
	// lacking caches what lacks has found.
	lacking *bool
}

type nodeInView struct {
	node string
	view
}

// A builder makes the steps of one variant.
type builder struct {
	*planner
	variant pipeline.Variant
	scope   *pipeline.Scope
	built   map[nodeInView]*built // nil after a fault
	// stack holds the nodes being built, and busy their places in it.
	stack  []string
	busy   map[nodeInView]int
	labels *string // see labelsPath
	used   []*declaration
}

func newBuilder(p *planner, variant pipeline.Variant) *builder {
	return &builder{
		planner: p, variant: variant, scope: p.file.Apply(variant, &p.errors),
		built: make(map[nodeInView]*built, len(p.file.Nodes)), busy: map[nodeInView]int{},
	}
}

// through returns the view at the other end of an edge.
func (v view) through(e edge) view {
	if e.split != "" {
		return view{split: e.split, fold: v.fold}
	}
	return v
}

// follow builds the node that an edge names. It returns nil after a fault.
func (b *builder) follow(e edge, from view) *built {
	key := nodeInView{e.node, from.through(e)}
	if n, ok := b.built[key]; ok {
		return n
	}
	if start, ok := b.busy[key]; ok {
		cycle := append(slices.Clone(b.stack[start:]), e.node)
		b.errors.Addf(e.at, "nodes form a cycle: %s", strings.Join(cycle, " -> "))
		b.built[key] = nil
		return nil
	}
	b.busy[key], b.stack = len(b.stack), append(b.stack, e.node)
	n, pooled := b.pool(key)
	if !pooled {
		n = b.build(key)
	}
	delete(b.busy, key)
	b.stack = b.stack[:len(b.stack)-1]
	b.built[key] = n
	return n
}

func (b *builder) build(at nodeInView) *built {
	d := b.declare(b.scope, at.node, at.split)
	if d.kind == nil {
		return nil
	}
	n, sound := &built{decl: d, inputs: make([]*built, 0, len(d.edges))}, true
	edges := make([]edge, 0, len(d.edges))
	for _, e := range d.edges {
		if e.field.fold && (at.fold == 0 || !at.evaluated) {
			continue
		}
		in := b.follow(e, at.view)
		if in == nil || !b.fits(d, e, in.step.Kind) {
			sound = false
			continue
		}
		edges, n.inputs = append(edges, e), append(n.inputs, in)
		if n.fitted = n.fitted || in.fitted || e.field.fold; !e.field.fold {
			n.gold, n.seen = cmp.Or(n.gold, in.gold), cmp.Or(n.seen, in.seen)
			n.unlabelled = cmp.Or(n.unlabelled, in.unlabelled)
		}
	}
	n.gold, n.seen = n.gold.then(at.node), n.seen.then(at.node)
	inputs := make([]Input, len(edges))
	for i, e := range edges {
		inputs[i] = Input{e.field, b.share(n, n.inputs[i], e, at.view)}
	}
	if !sound {
		b.require(n)
		return nil
	}
	fold := 0
	if n.fitted {
		fold = at.fold
	}
	n.step = b.merge(d.id, &Step{
		Node: at.node, Split: at.split, Fold: fold, Kind: d.kind, Inputs: inputs,
		Settings: d.settings, Models: d.models, config: d.config, key: d.key, outside: d.outside,
	})
	b.markLabels(n, at)
	b.limit(n, at)
	return n
}

func (b *builder) fits(d *declaration, e edge, from *Kind) bool {
	if e.field.accepts(from.Output) {
		return true
	}
	var ds pipeline.Diagnostics
	ds.Addf(e.at, "%s takes %s, but %s (%s) makes %s", e.field.Name, typeName(e.field.elem()), e.node, from.Name, typeName(from.Output))
	b.report(d.name, ds)
	return false
}

// merge returns the step that has this declaration and these inputs.
func (b *builder) merge(declaration int, s *Step) *Step {
	id := binary.AppendUvarint(make([]byte, 0, 64), uint64(declaration))
	for _, in := range s.Inputs {
		id = binary.AppendUvarint(append(append(id, in.Field.Name...), 0), uint64(in.Step.serial))
	}
	if known := b.steps[string(id)]; known != nil {
		return known
	}
	s.serial = len(b.steps)
	b.steps[string(id)] = s
	return s
}
