package experiment

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"colieeflow/engine"
	"colieeflow/engine/pipeline"
)

// A Factor is one difference between two runs that can be changed on its own.
type Factor struct {
	Name string `json:"name"`
	A    string `json:"a"`
	B    string `json:"b"`
	// Effect is what the factor does alone, and Fault why that is not known.
	*Effect
	Fault string `json:"fault,omitempty"`

	// id is equal for the places where one decision shows.
	id string
	// overrides make this change, and no other, to run A.
	overrides []pipeline.Override
}

// A side is one of the two runs.
type side struct {
	scope *pipeline.Scope
	graph map[engine.Place]engine.Resolved
}

// A wire is an input field of a node in each run.
type wire struct {
	a, b  engine.Place
	field string
}

// A differ walks two graphs together, from the scored node up. Where an input
// names different nodes of one kind it looks inside them, so that a single
// rewiring cannot hide several changes.
type differ struct {
	a, b    side
	visited map[[2]engine.Place]bool
	factors []*Factor
}

// findFactors lists the differences above a node, its own settings included if asked.
func findFactors(a, b side, root engine.Place, rootSettings bool) []*Factor {
	d := &differ{a: a, b: b, visited: map[[2]engine.Place]bool{{root, root}: !rootSettings}}
	if !rootSettings {
		d.inputs(root, root)
	}
	// A stage that was replaced may rest on nodes that both runs have, and that differ too.
	inB := b.above(root)
	for _, place := range append([]engine.Place{root}, a.above(root)...) {
		if place == root || slices.Contains(inB, place) {
			d.nodes(place, place, nil)
		}
	}
	return d.factors
}

// above returns the nodes that a node depends on, nearest first.
func (s side) above(root engine.Place) []engine.Place {
	queue, seen := []engine.Place{root}, map[engine.Place]bool{root: true}
	for i := 0; i < len(queue); i++ {
		inputs := s.graph[queue[i]].Inputs
		for _, field := range slices.Sorted(maps.Keys(inputs)) {
			for _, in := range inputs[field] {
				if _, needed := s.graph[in]; needed && !seen[in] {
					seen[in], queue = true, append(queue, in)
				}
			}
		}
	}
	return queue[1:]
}

// written returns a node, or a field of it, with its params filled in. A field
// that is left to its default gives nil.
func (s side) written(node, field string) *pipeline.Value {
	v := s.scope.Lookup(node)
	if field != "" {
		if v = v.Get(field); v == nil {
			return nil
		}
	}
	return (&pipeline.Resolver{Scope: s.scope, KeepSplit: true}).Resolve(v)
}

// copyField returns the overrides that give a field of node `to` the value that it has
// in the node `from` of the side source. own is the side that declares `to`.
func copyField(own side, to string, source side, from, field string) pipeline.Override {
	if v := source.written(from, field); v != nil {
		return pipeline.Set(to+"."+field, v)
	}
	return pipeline.Set(to, own.written(to, "").Without(field))
}

func (d *differ) add(f *Factor) {
	i := slices.IndexFunc(d.factors, func(g *Factor) bool { return g.id == f.id })
	if i < 0 {
		d.factors = append(d.factors, f)
		return
	}
	known := d.factors[i]
	if known.overrides = append(known.overrides, f.overrides...); !slices.Contains(strings.Split(known.Name, ", "), f.Name) {
		known.Name += ", " + f.Name
	}
}

// nodes compares x in run A with y in run B. via is the input that led to them,
// if they have different names.
func (d *differ) nodes(x, y engine.Place, via *wire) {
	a, inA := d.a.graph[x]
	b, inB := d.b.graph[y]
	if !inA || !inB {
		return
	}
	stacked := x != y && (slices.Contains(d.b.above(y), x) || slices.Contains(d.a.above(x), y) || x.Split != y.Split)
	if stacked || a.Kind.Name != b.Kind.Name {
		d.replaced(x, y, via, !stacked)
	} else if pair := [2]engine.Place{x, y}; !d.visited[pair] {
		d.visited[pair] = true
		d.settings(x, y)
		d.inputs(x, y)
	}
}

func (d *differ) inputs(x, y engine.Place) {
	for _, f := range d.a.graph[x].Kind.Fields {
		if f.Input {
			d.input(wire{x, y, f.Name})
		}
	}
}

func (d *differ) input(w wire) {
	a, b := d.a.graph[w.a].Inputs[w.field], d.b.graph[w.b].Inputs[w.field]
	if len(a) == len(b) {
		for i := range a {
			d.nodes(a[i], b[i], &w)
		}
		return
	}
	names := func(places []engine.Place) string {
		var list []string
		for _, p := range places {
			list = append(list, p.Node)
		}
		return "[" + strings.Join(list, ", ") + "]"
	}
	name := w.a.Node + "." + w.field
	d.add(&Factor{Name: name, A: names(a), B: names(b), id: name,
		overrides: []pipeline.Override{copyField(d.a, w.a.Node, d.b, w.b.Node, w.field)}})
}

// replaced records a stage that is of another kind, or that one run has and the other lacks.
func (d *differ) replaced(x, y engine.Place, via *wire, sideBySide bool) {
	a, b := d.a.graph[x], d.b.graph[y]
	f := &Factor{Name: x.Node, A: a.Kind.Name, B: b.Kind.Name, id: x.Node + "\x00" + y.Node}
	if x == y {
		f.overrides = append(f.overrides, pipeline.Set(y.Node, d.b.written(y.Node, "")))
	} else {
		f.Name, f.A, f.B = via.a.Node+"."+via.field, d.a.describeStage(x, d.b), d.b.describeStage(y, d.a)
		f.overrides = append(f.overrides, d.rewire(*via, x))
	}
	var apart []wire
	for _, field := range slices.Sorted(maps.Keys(a.Inputs)) {
		// An input that both kinds take is a decision of its own, if it has one type.
		from, to := a.Inputs[field], b.Inputs[field]
		if sideBySide && len(from) == 1 && len(to) == 1 && from[0] != to[0] && d.alike(from[0], to[0]) {
			apart = append(apart, wire{x, y, field})
			f.overrides = append(f.overrides, copyField(d.b, y.Node, d.a, x.Node, field))
		}
	}
	d.add(f)
	if pair := [2]engine.Place{x, y}; !d.visited[pair] {
		d.visited[pair] = true
		for _, w := range apart {
			d.input(w)
		}
	}
}

// describeStage names a node, with what it brings that the other run lacks: one
// factor may be a whole branch.
func (s side) describeStage(node engine.Place, other side) string {
	own := map[string]bool{}
	var roles []string
	for _, at := range append(s.above(node), node) {
		if _, shared := other.graph[at]; shared {
			continue
		}
		own[at.Node] = true
		for _, setting := range s.graph[at].Settings {
			if role := s.role(at, setting.Name); role != "" && !slices.Contains(roles, role) {
				roles = append(roles, role)
			}
		}
	}
	text := s.graph[node].Kind.Name
	if len(own) > 1 {
		text += fmt.Sprintf(", %d nodes", len(own))
	}
	if slices.Sort(roles); len(roles) > 0 {
		text += ", using " + strings.Join(roles, " and ")
	}
	return node.Node + " (" + text + ")"
}

// alike reports whether each of two nodes could stand for the other. Feature
// tables and fitted models belong to the stage that reads them.
func (d *differ) alike(x, y engine.Place) bool {
	a, b := d.a.graph[x].Kind, d.b.graph[y].Kind
	return a != nil && b != nil && a.Output == b.Output && slices.Contains([]string{"Ranking", "Docs", "Pool", "Answers", "Judgments"}, a.Output.Name())
}

// rewire makes an input of run A name B's node where it names x.
func (d *differ) rewire(w wire, x engine.Place) pipeline.Override {
	from, to := d.a.written(w.a.Node, w.field), d.b.written(w.b.Node, w.field)
	list := pipeline.Value{Pos: from.Pos, Shape: pipeline.List, Items: slices.Clone(from.Elements())}
	i := slices.Index(d.a.graph[w.a].Inputs[w.field], x)
	if list.Items[i] = to.Elements()[i]; from.Shape != pipeline.List {
		return pipeline.Set(w.a.Node+"."+w.field, list.Items[0])
	}
	return pipeline.Set(w.a.Node+"."+w.field, &list)
}

func (d *differ) settings(x, y engine.Place) {
	a, b := d.a.graph[x], d.b.graph[y]
	for i, setting := range a.Settings {
		field, name := setting.Name, x.Node+"."+setting.Name
		f := &Factor{Name: name, A: setting.Value, B: b.Settings[i].Value, id: name,
			overrides: []pipeline.Override{copyField(d.a, x.Node, d.b, y.Node, field)}}
		roleA, roleB := d.a.role(x, field), d.b.role(y, field)
		switch {
		case roleA != roleB:
			f.A, f.B, f.id = d.a.describeRole(roleA), d.b.describeRole(roleB), "\x00"+roleA+"\x00"+roleB
			d.add(f)
		case roleA != "":
			d.model("models." + roleA)
		case f.A != f.B && !d.params(x, y, field):
			if inA, inB := d.a.written(x.Node, field), d.b.written(y.Node, field); inA != nil && inB != nil && inA.String() != inB.String() {
				f.A, f.B = inA.String(), inB.String()
			}
			d.add(f)
		}
	}
}

// role returns the role that a field names, or "".
func (s side) role(node engine.Place, field string) string {
	fields := s.graph[node].Kind.Fields
	f := fields[slices.IndexFunc(fields, func(f engine.Field) bool { return f.Name == field })]
	if v := s.written(node.Node, field); v != nil && f.IsRole() {
		return v.Text
	}
	return ""
}

func (s side) describeRole(role string) string {
	if entry := s.scope.Lookup("models." + role); entry != nil && entry.Get("name") != nil {
		return role + " (" + entry.Get("name").Text + ")"
	}
	return cmp.Or(role, "none")
}

// model compares a role's entries. Another name is one change, whatever comes with it.
func (d *differ) model(key string) {
	if d.a.scope.Lookup(key) == nil || d.b.scope.Lookup(key) == nil {
		return
	}
	text := func(s side, field string) string {
		if v := s.written(key, field); v != nil {
			return v.String()
		}
		return "not set"
	}
	for _, field := range []string{"name", "command"} {
		if a, b := text(d.a, field), text(d.b, field); a != b {
			d.add(&Factor{Name: key, A: a, B: b, id: key, overrides: []pipeline.Override{pipeline.Set(key, d.b.written(key, ""))}})
			return
		}
	}
	for _, field := range slices.Concat(d.a.scope.Lookup(key).Names(), d.b.scope.Lookup(key).Names()) {
		if a, b, name := text(d.a, field), text(d.b, field), key+"."+field; a != b {
			d.add(&Factor{Name: name, A: a, B: b, id: name, overrides: []pipeline.Override{copyField(d.a, key, d.b, key, field)}})
		}
	}
}

// params puts a difference down to the params behind it, if the field is written
// alike in both runs. One param is one factor, however many nodes read it.
func (d *differ) params(x, y engine.Place, field string) bool {
	a, b := d.a.scope.Lookup(x.Node).Get(field), d.b.scope.Lookup(y.Node).Get(field)
	if a == nil || b == nil || a.String() != b.String() {
		return false
	}
	r := pipeline.Resolver{Scope: d.a.scope, Split: x.Split}
	r.Resolve(a)
	names := r.Disagreements(d.b.scope)
	for _, name := range names {
		value := d.b.written(name, "")
		d.add(&Factor{Name: name, A: d.a.written(name, "").String(), B: value.String(), id: name, overrides: []pipeline.Override{pipeline.Set(name, value)}})
	}
	return len(names) > 0
}
