package engine

import (
	"cmp"
	"encoding/binary"
	"errors"
	"io/fs"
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

// A trail is a path through the graph, for messages.
type trail struct {
	node string
	from *trail
}

func (t *trail) then(node string) *trail {
	if t == nil {
		return nil
	}
	return &trail{node, t}
}

func (t *trail) names() []string {
	if t == nil {
		return nil
	}
	return append(t.from.names(), t.node)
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

// markLabels records that a node reads the evaluated split's labels, or under
// --folds cuts them to what the fold may train on.
func (b *builder) markLabels(n *built, at nodeInView) {
	use, ok := b.labelsRead(n.decl, at.split)
	switch {
	case !ok:
	case at.evaluated:
		n.gold = &trail{node: at.node}
		if use.path == "" {
			n.unlabelled = "the split " + b.Split + " has no labels"
		} else if errors.Is(b.pathFault(use.path), fs.ErrNotExist) {
			n.unlabelled = "the split " + b.Split + " has no labels (" + use.path + " does not exist)"
		}
	case at.fold == 0:
		n.seen = &trail{node: at.node + "@" + at.split}
	case n.step.Kind.join == nil:
		b.errors.Addf(n.decl.at, "%s reads the training labels, and --folds cannot divide its %s by query", at.node, typeName(n.step.Kind.Output))
	default:
		n.step, n.fitted = b.cut(n.step, share{Fold: at.fold, Rest: true}), true
	}
}

// labelsRead finds the evaluated split's labels among a node's paths. A file
// may hold both queries and labels, so one that arrives through another key of
// the split counts only in a field that is tagged as reading labels.
func (b *builder) labelsRead(d *declaration, split string) (pathUse, bool) {
	if b.Split == "" {
		return pathUse{}, false
	}
	uses := slices.Clone(d.paths)
	for _, command := range d.commands {
		for _, arg := range command.Items {
			uses = append(uses, pathUse{path: absolute(arg), from: arg})
		}
	}
	i := slices.IndexFunc(uses, func(use pathUse) bool {
		key := use.from.SplitKey
		if key == "" {
			return use.path != "" && use.path == b.labelsPath()
		}
		// Another split may point at the very same labels.
		return (key == pipeline.LabelsKey || use.labels) && (split == b.Split || d.id == b.declare(b.scope, d.name, b.Split).id)
	})
	if i < 0 {
		return pathUse{}, false
	}
	return uses[i], true
}

// labelsPath returns where the evaluated split's labels lie, or "".
func (b *builder) labelsPath() string {
	if b.labels == nil {
		b.labels = new(string)
		r := pipeline.Resolver{Scope: b.scope, Split: b.Split}
		if v := r.SplitValue(pipeline.LabelsKey, b.file.Pos); v != nil {
			*b.labels = absolute(v)
		}
	}
	return *b.labels
}

// checkUnused finds the faults of nodes that the variant does not need, and
// tells of a --set that changes nothing. A large grid has the whole file checked
// in its first cell, and in the others only the nodes that they override.
func (b *builder) checkUnused() {
	nodes := b.file.Order
	if b.variant.Name != b.Variants[0].Name && len(b.Variants) > 16 {
		nodes = nil
	}
	for _, o := range b.variant.Overrides {
		name, _ := o.Target()
		if b.file.Nodes[name] != nil {
			nodes = append(slices.Clip(nodes), name)
		}
		used := func(d *declaration) bool { return d.Read(name) }
		if o.Key.Source.IsFlag() && len(b.Variants) == 1 && !b.OnlyInspect && !slices.ContainsFunc(b.used, used) {
			b.noticef("%s changes nothing that the run %s needs", o.Key.Source.Name, b.variant.Name)
		}
	}
	for _, node := range nodes {
		b.follow(edge{node: node, at: b.file.Pos}, view{split: b.Split, fold: min(b.Folds, 1), evaluated: true})
	}
}
