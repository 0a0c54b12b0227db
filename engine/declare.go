package engine

import (
	"maps"
	"reflect"
	"slices"
	"strings"

	"colieeflow/engine/pipeline"
)

// A declaration is one node, decoded for one split. Variants share it as long as
// they agree on all that it read.
type declaration struct {
	decoder
	name   string
	at     pipeline.Pos
	kind   *Kind // nil when `use` is at fault
	config reflect.Value
	edges  []edge

	settings, key []Line
	outside       []outsider
	// id is equal for declarations that do the same to the same inputs.
	id int
	// reported is set once its errors have been added to the plan's.
	reported bool
}

// An edge is one node named in an input.
type edge struct {
	field       *Field
	node, split string
	at          pipeline.Pos
}

type nodeInSplit struct{ node, split string }

// declare decodes a node as a scope sees it.
func (p *planner) declare(scope *pipeline.Scope, name, split string) *declaration {
	known := p.declarations[nodeInSplit{name, split}]
	// The first is likeliest to be the base and the last to be a neighbouring cell.
	for i, d := range known {
		if (i == 0 || i >= len(known)-8) && d.Agrees(scope) {
			return d
		}
	}
	d := &declaration{name: name, Resolver: &pipeline.Resolver{Scope: scope, Split: split}, roles: p.roles}
	p.declarations[nodeInSplit{name, split}] = append(known, d)
	p.decode(d, d.Node(name))
	p.report(name, d.Errors)
	if d.kind == nil {
		return d
	}
	d.settings = (&renderer{}).settings(d.config)
	keyed := renderer{forKey: true}
	d.key = keyed.settings(d.config)
	d.outside = keyed.outside
	signature := appendLines([]byte(d.kind.Name+d.undefined), d.settings)
	for _, m := range d.models {
		signature = append(signature, m.id...)
	}
	d.id = p.intern(string(signature))
	return d
}

func (p *planner) intern(signature string) int {
	id, ok := p.signatures[signature]
	if !ok {
		id = len(p.signatures)
		p.signatures[signature] = id
	}
	return id
}

func (p *planner) report(node string, ds pipeline.Diagnostics) {
	for _, d := range ds {
		d.Node = node
		p.errors = append(p.errors, d)
	}
}

func (p *planner) decode(d *declaration, v *pipeline.Value) {
	d.at = v.Pos
	use := v.Get("use")
	if use == nil {
		d.Errors.Addf(v.Pos, "a node is written {use: KIND, FIELD: VALUE}")
		return
	}
	if use = d.Resolve(use); use == nil {
		return
	}
	if d.kind = p.kinds[use.Text]; d.kind == nil {
		d.Errors.Addf(use.Pos, "there is no kind %s%s", use.Describe(), suggestKind(use.Text, slices.Collect(maps.Keys(p.kinds))))
		return
	}
	d.config = reflect.New(d.kind.defaults.Type()).Elem()
	d.config.Set(d.kind.defaults)
	d.fill(d.config, d.kind.Name, v, "use", func(f *Field, v *pipeline.Value) { p.connect(d, f, v) })
}

// suggestKind looks within the name's family when that is right.
func suggestKind(name string, kinds []string) string {
	family, _, _ := strings.Cut(name, ".")
	if own := slices.DeleteFunc(slices.Clone(kinds), func(k string) bool { return !strings.HasPrefix(k, family+".") }); len(own) > 0 {
		kinds = own
	}
	if hint := pipeline.Suggest(name, kinds); hint != "" {
		return hint
	}
	return "; `colieeflow nodes` lists them"
}

func (p *planner) connect(d *declaration, f *Field, v *pipeline.Value) {
	if v.Shape == pipeline.List && !f.isList() {
		d.mismatch(f, v, "one node")
		return
	}
	items := v.Elements()
	for _, item := range items {
		if item.Shape != pipeline.Scalar {
			d.mismatch(f, item, "a node's name")
		} else if e, ok := p.edgeTo(item, &d.Errors); ok {
			e.field = f
			d.edges = append(d.edges, e)
		}
	}
	// A Checker can see what is connected.
	if dst := d.config.FieldByIndex(f.index); f.isList() {
		dst.Set(reflect.MakeSlice(f.Type, len(items), len(items)))
	} else if f.Type.Kind() == reflect.Pointer && len(items) > 0 {
		dst.Set(reflect.New(f.elem()))
	}
}

// edgeTo reads "node" or "node@split".
func (p *planner) edgeTo(v *pipeline.Value, ds *pipeline.Diagnostics) (edge, bool) {
	node, split, hasSplit := strings.Cut(v.Text, "@")
	switch {
	case p.file.Nodes[node] == nil:
		ds.Addf(v.Pos, "there is no node %q%s", node, p.suggestNode(node))
	case hasSplit && !slices.Contains(p.file.Splits(), split):
		ds.Addf(v.Pos, "there is no split %q%s", split, pipeline.Suggest(split, p.file.Splits()))
	default:
		return edge{node: node, split: split, at: v.Pos}, true
	}
	return edge{}, false
}

// suggestNode gives up after more names than are ever shown. One mistake in a
// generated file can be in every node, and each suggestion reads all their names.
func (p *planner) suggestNode(name string) string {
	if p.suggested++; p.suggested > 100 {
		return ""
	}
	return pipeline.Suggest(name, p.file.Order)
}

// accepts reports whether an input can take a value of type t.
func (f *Field) accepts(t reflect.Type) bool { return t.AssignableTo(f.elem()) }

// typeName names a value type for a user.
func typeName(t reflect.Type) string {
	if t.Name() == "" {
		return "any"
	}
	return t.Name()
}
