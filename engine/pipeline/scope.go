package pipeline

import (
	"fmt"
	"slices"
	"strings"
)

// LabelsKey is the key of a split that names its gold labels.
const LabelsKey = "labels"

const modelPrefix = "models."

// A Scope is a pipeline as one variant sees it.
type Scope struct {
	file *File
	// changed maps a param, a node or "models.ROLE" to its overridden value.
	changed map[string]*Value
}

// Apply applies a variant's overrides in order.
func (f *File) Apply(v Variant, ds *Diagnostics) *Scope {
	s := &Scope{file: f, changed: map[string]*Value{}}
	for _, o := range v.Overrides {
		s.Override(o, ds)
	}
	return s
}

// Target splits an override's key into the param, node or "models.ROLE" that it
// names, and the field, if any.
func (o Override) Target() (name, field string) {
	rest, isModel := strings.CutPrefix(o.Key.Text, modelPrefix)
	if name, field, _ = strings.Cut(rest, "."); isModel {
		name = modelPrefix + name
	}
	return name, field
}

// Override applies one more override.
func (s *Scope) Override(o Override, ds *Diagnostics) {
	name, field := o.Target()
	role, isModel := strings.CutPrefix(name, modelPrefix)
	old := s.Lookup(name)
	// A pipeline that varies a model's field can be checked without a models file.
	if old == nil && isModel && field != "" && !s.file.HasModels() && !o.Key.Source.flag && s.mentions(role) {
		old = &Value{Pos: o.Key.Pos, Shape: Map, partial: true}
	}
	switch {
	case old == nil && isModel && (field != "" || !s.mentions(role)):
		ds.Addf(o.Key.Pos, "%s", s.NoRole(role))
	case old == nil && !isModel:
		ds.Addf(o.Key.Pos, "there is no param or node %q%s", name, Suggest(name, append(names(s.file.params), s.file.Order...)))
	case field == "":
		s.changed[name] = o.Value
	case s.file.params[name] != nil:
		ds.Addf(o.Key.Pos, "%s is a param, which is replaced whole", name)
	case old.Shape == Map:
		s.changed[name] = old.with(&Value{Pos: o.Key.Pos, Shape: Scalar, Text: field}, o.Value)
	}
}

// mentions reports whether a node or a param names the role.
func (s *Scope) mentions(role string) bool {
	is := func(v *Value) bool { return v.Text == role }
	for _, name := range append(names(s.file.params), s.file.Order...) {
		if v := s.Lookup(name); is(v) || slices.ContainsFunc(v.Items, is) {
			return true
		}
	}
	return false
}

// NoRole explains that a role is not defined.
func (s *Scope) NoRole(role string) string {
	if s.file.modelsFile == "" {
		return fmt.Sprintf("the role %q needs a model: name a models file with --models", role)
	}
	return fmt.Sprintf("%s has no role %q%s", s.file.modelsFile, role, Suggest(role, names(s.file.models)))
}

// Lookup returns a param, a node or "models.ROLE" as written, or nil.
func (s *Scope) Lookup(name string) *Value {
	if v := s.changed[name]; v != nil {
		return v
	}
	if v := s.file.Nodes[name]; v != nil {
		return v
	}
	if role, ok := strings.CutPrefix(name, modelPrefix); ok {
		return s.file.models[role]
	}
	return s.file.params[name]
}

// A Resolver replaces `$` references, for one split. It records what it has
// read, so that its results can serve other variants that agree on those names.
type Resolver struct {
	Scope *Scope
	Split string
	// KeepSplit leaves `$split.key` as it is.
	KeepSplit bool
	// Errors holds faults of the file. Unmet holds what this split lacks and
	// Unmodelled what the models file lacks, which matter only if the value is needed.
	Errors, Unmet, Unmodelled Diagnostics

	reads []read
}

type read struct {
	name          string
	raw, resolved *Value
	busy          bool
}

// Faults counts the errors of all three sorts.
func (r *Resolver) Faults() int { return len(r.Errors) + len(r.Unmet) + len(r.Unmodelled) }

// Agrees reports whether another scope gives the same for all that r has read.
func (r *Resolver) Agrees(other *Scope) bool {
	return !slices.ContainsFunc(r.reads, func(x read) bool { return other.Lookup(x.name) != x.raw })
}

// Disagreements names what r has read and another scope gives otherwise.
func (r *Resolver) Disagreements(other *Scope) (names []string) {
	for _, x := range r.reads {
		if theirs := other.Lookup(x.name); theirs != nil && x.raw != nil && theirs.String() != x.raw.String() {
			names = append(names, x.name)
		}
	}
	return names
}

// Read reports whether r has read the param, node or "models.ROLE".
func (r *Resolver) Read(name string) bool {
	return slices.ContainsFunc(r.reads, func(x read) bool { return x.name == name })
}

// Node returns a node's declaration, unresolved.
func (r *Resolver) Node(name string) *Value {
	raw := r.Scope.Lookup(name)
	r.reads = append(r.reads, read{name: name, raw: raw})
	return raw
}

// Model returns a role's entry, resolved, or nil.
func (r *Resolver) Model(role *Value) *Value {
	raw := r.Node(modelPrefix + role.Text)
	if raw == nil || raw.partial {
		r.Unmodelled.Addf(role.Pos, "%s", r.Scope.NoRole(role.Text))
		return nil
	}
	return r.Resolve(raw)
}

// Resolve returns v with its references replaced, or nil after a fault.
func (r *Resolver) Resolve(v *Value) *Value {
	if v.Shape == Scalar && !v.Source.literal && strings.HasPrefix(v.Text, "$") {
		return r.reference(v)
	}
	out, failed := v, false
	for i, item := range v.Items {
		resolved := r.Resolve(item)
		if resolved == item {
			continue
		}
		if out == v {
			clone := *v
			clone.Items, out = slices.Clone(v.Items), &clone
		}
		out.Items[i], failed = resolved, failed || resolved == nil
	}
	if failed {
		return nil
	}
	if out != v {
		if out.measure(); out.size > MaxValues {
			r.Errors.Addf(v.Pos, "this expands to more than %d values", MaxValues)
			return nil
		}
	}
	return out
}

func (r *Resolver) reference(v *Value) *Value {
	rest, ofSplit := strings.CutPrefix(v.Text[1:], "split.")
	name, suffix := rest[:nameLength(rest)], rest[nameLength(rest):]
	// Shell text such as "$1" and "$x + 1" is not a reference.
	if name == "" || name[0] <= '9' || suffix != "" && suffix[0] != '/' || ofSplit && r.KeepSplit {
		return v
	}
	var target *Value
	switch {
	case ofSplit:
		target = r.SplitValue(name, v.Pos)
	case r.Scope.file.params[name] == nil:
		r.Errors.Addf(v.Pos, "there is no param %q%s", name, Suggest(name, names(r.Scope.file.params)))
	default:
		target = r.follow(name, r.Scope.Lookup(name), v.Pos)
	}
	if target == nil || suffix == "" {
		return target
	}
	if target.Shape != Scalar {
		r.Errors.Addf(v.Pos, "a path cannot follow $%s, which is %s", name, target.Describe())
		return nil
	}
	joined := *target
	joined.Text += suffix
	return &joined
}

// SplitValue returns a key of the current split, resolved, or nil. A split with
// no labels gives "" for them.
func (r *Resolver) SplitValue(key string, at Pos) *Value {
	split := r.Scope.file.splits.Get(r.Split)
	if split == nil {
		r.Errors.Addf(at, "$split.%s needs `splits`", key)
		return nil
	}
	v := split.Get(key)
	if v == nil && key != LabelsKey {
		r.Unmet.Addf(at, "the split %s has no key %q%s", r.Split, key, Suggest(key, split.Names()))
		return nil
	}
	if v != nil {
		if v = r.follow("split."+key, v, at); v == nil {
			return nil
		}
	}
	if key == LabelsKey && (v == nil || v.Shape == Null) {
		v = &Value{Pos: at, Shape: Scalar}
	}
	return v.through(key)
}

func (v *Value) through(key string) *Value {
	marked := *v
	marked.SplitKey, marked.Items = key, slices.Clone(v.Items)
	for i, item := range v.Items {
		marked.Items[i] = item.through(key)
	}
	return &marked
}

// follow resolves a named value once.
func (r *Resolver) follow(name string, raw *Value, at Pos) *Value {
	i := slices.IndexFunc(r.reads, func(x read) bool { return x.name == name })
	if i >= 0 && r.reads[i].busy {
		var path []string
		for _, x := range r.reads[i:] {
			if x.busy {
				path = append(path, x.name)
			}
		}
		r.Errors.Addf(at, "params form a cycle: %s -> %s", strings.Join(path, " -> "), name)
	}
	if i < 0 {
		i = len(r.reads)
		r.reads = append(r.reads, read{name: name, raw: r.Scope.Lookup(name), busy: true})
		resolved := r.Resolve(raw)
		r.reads[i].resolved, r.reads[i].busy = resolved, false
	}
	return r.reads[i].resolved
}

// Dir returns the pipeline's folder.
func (s *Scope) Dir() string { return s.file.Source.Dir }
