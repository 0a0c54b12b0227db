package experiment

import (
	"maps"
	"reflect"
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
	// tangled is set when they would change more, because the node that they alter has other readers.
	tangled bool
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
	a, b side
	// inA and inB name the nodes that each run has above the roots.
	inA, inB map[string]bool
	visited  map[[2]engine.Place]bool
	factors  []*Factor
}

// findFactors lists the differences in some targets and above them.
func findFactors(a, b side, targets []engine.Target, split string) []*Factor {
	d := &differ{a: a, b: b, inA: map[string]bool{}, inB: map[string]bool{}, visited: map[[2]engine.Place]bool{}}
	var places []engine.Place
	both := map[engine.Place]bool{}
	for _, t := range targets {
		root := t.Place(split)
		for _, at := range append([]engine.Place{root}, a.above(root)...) {
			places, d.inA[at.Node] = append(places, at), true
		}
		for _, at := range append(b.above(root), root) {
			both[at], d.inB[at.Node] = true, true
		}
	}
	for _, t := range targets {
		// A writer's own settings, such as its tag, change no prediction.
		root, kind := t.Place(split), t.Step.Kind
		if strings.HasPrefix(kind.Name, "write.") && b.graph[root].Kind.Name == kind.Name {
			d.visited[[2]engine.Place{root, root}] = true
			d.inputs(root, root)
		}
	}
	// A stage that was replaced may rest on nodes that both runs have, and that differ too.
	for _, place := range places {
		if both[place] {
			d.nodes(place, place, nil)
		}
	}
	return d.factors
}

// tangled reports whether x, which stands for y in one place, is still itself
// elsewhere in run B. Making it like y would then change those places too.
func (d *differ) tangled(x, y engine.Place) bool { return x.Node != y.Node && d.inB[x.Node] }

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
	known.tangled = known.tangled || f.tangled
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
	f := &Factor{Name: name, A: names(a), B: names(b), id: name, tangled: d.tangled(w.a, w.b),
		overrides: []pipeline.Override{copyField(d.a, w.a.Node, d.b, w.b.Node, w.field)}}
	for _, setting := range d.a.graph[w.a].Settings {
		if field := setting.Name; d.follows(w, field) {
			f.A += ", " + field + " " + d.a.written(w.a.Node, field).String()
			f.B += ", " + field + " " + d.b.written(w.b.Node, field).String()
			f.overrides = append(f.overrides, copyField(d.a, w.a.Node, d.b, w.b.Node, field))
		}
	}
	d.add(f)
}

// follows reports whether a setting has one entry for each node of an input whose
// length differs, as weights do. Neither can then change without the other.
func (d *differ) follows(w wire, setting string) bool {
	a, b := d.a.graph[w.a].Inputs[w.field], d.b.graph[w.b].Inputs[w.field]
	inA, inB := d.a.written(w.a.Node, setting), d.b.written(w.b.Node, setting)
	return d.a.field(w.a, setting).Type.Kind() == reflect.Slice && len(a) != len(b) && min(len(a), len(b)) > 0 &&
		len(inA.Elements()) == len(a) && len(inB.Elements()) == len(b)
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
		f.tangled = d.tangled(via.a, via.b)
	}
	var apart []wire
	for _, field := range slices.Sorted(maps.Keys(a.Inputs)) {
		// An input that both kinds take is a decision of its own, if it has one type.
		from, to := a.Inputs[field], b.Inputs[field]
		if sideBySide && len(from) == 1 && len(to) == 1 && from[0] != to[0] && d.alike(from[0], to[0]) {
			apart = append(apart, wire{x, y, field})
			f.overrides = append(f.overrides, copyField(d.b, y.Node, d.a, x.Node, field))
			f.tangled = f.tangled || x != y && d.inA[y.Node]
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
		if slices.ContainsFunc(a.Kind.Fields, func(in engine.Field) bool { return d.follows(wire{x, y, in.Name}, field) }) {
			continue
		}
		f := &Factor{Name: name, A: setting.Value, B: b.Settings[i].Value, id: name, tangled: d.tangled(x, y),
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

// model compares a role's entries. Another name is one change, whatever comes with it.
func (d *differ) model(key string) {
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
	for _, field := range slices.Concat(d.a.written(key, "").Names(), d.b.written(key, "").Names()) {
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
