// Package pipeline reads pipeline and models files into declarations that know
// their position, and applies params, splits and overrides to them.
package pipeline

import (
	"maps"
	"os"
	"slices"
	"strings"
	"unicode"
)

// A File is a pipeline together with its models file.
type File struct {
	Pos
	// Nodes maps a name to its declaration; Order has the names as written.
	Nodes map[string]*Value
	Order []string
	// Output and Report hold node names.
	Output, Report []*Value
	// Metric is the one that grids and comparisons test, or nil.
	Metric *Value
	// Runs and Grids are maps, which may be empty.
	Runs, Grids *Value

	params, models map[string]*Value
	splits         *Value
	defaults       *Value
	modelsFile     string
	faults         Diagnostics
}

// Sections lists the keys that a pipeline file may have.
var Sections = []string{"params", "splits", "nodes", "output", "report", "metric", "default", "runs", "grids"}

// Load reads a pipeline and, unless modelsPath is "", a models file. It fails
// only when a file cannot be parsed. Lesser faults wait in Faults, so that they
// can be shown together with those that planning finds.
func Load(path, modelsPath string) (*File, error) {
	f := &File{modelsFile: modelsPath}
	ds := &f.faults
	root := readFile(path, ds)
	if modelsPath != "" {
		models := readFile(modelsPath, ds)
		if models == nil {
			return nil, ds.Err()
		}
		models.Source.literal = true
		f.models = index(ds.AsMap(models, "a models file"))
	}
	if root == nil {
		return nil, ds.Err()
	}
	f.Pos = Pos{Source: root.Source}
	root = ds.AsMap(root, "a pipeline", Sections...)
	section := func(name string, keys ...string) *Value { return ds.AsMap(root.Get(name), name, keys...) }
	params, nodes := section("params"), section("nodes")
	f.params, f.Nodes, f.Order = index(params), index(nodes), nodes.Names()
	f.splits, f.Runs, f.Grids, f.defaults = section("splits"), section("runs"), section("grids"), section("default", "run", "split")
	f.Output, f.Report, f.Metric = ds.asNames(root.Get("output")), ds.asNames(root.Get("report")), root.Get("metric")

	for _, key := range slices.Concat(params.Keys, nodes.Keys, f.splits.Keys) {
		if nameLength(key.Text) != len(key.Text) || key.Text == "" {
			ds.Addf(key.Pos, "the name %q may hold only letters, digits, _ and -", key.Text)
		}
	}
	for _, key := range params.Keys {
		if node := f.Nodes[key.Text]; node != nil {
			ds.Addf(key.Pos, "%q is both a param and a node (line %d); they share one namespace", key.Text, node.Line)
		} else if key.Text == "split" {
			ds.Addf(key.Pos, "a param cannot be called split")
		}
	}
	for _, v := range slices.Concat(f.splits.Items, f.Runs.Items) {
		ds.AsMap(v, "a split or a run")
	}
	for _, v := range append(slices.Clone(f.defaults.Items), f.Metric) {
		if v != nil && v.Shape != Scalar {
			ds.Addf(v.Pos, "expected a name, not %s", v.Describe())
		}
	}
	if len(f.Nodes) == 0 || len(f.Output) == 0 {
		ds.Addf(f.Pos, "a pipeline needs `nodes` and `output`")
	}
	return f, nil
}

// Faults returns the load errors that Load found and read past.
func (f *File) Faults() Diagnostics { return slices.Clone(f.faults) }

func index(m *Value) map[string]*Value {
	byName := make(map[string]*Value, len(m.Keys))
	for i, key := range m.Keys {
		byName[key.Text] = m.Items[i]
	}
	return byName
}

// AsMap returns v if it is a map, and otherwise an empty one. It reports any
// other value but nothing, and, if keys are given, each key not among them.
func (ds *Diagnostics) AsMap(v *Value, what string, keys ...string) *Value {
	if v == nil || v.Shape == Null {
		return &Value{Shape: Map}
	}
	if v.Shape != Map {
		ds.Addf(v.Pos, "%s must be a map, not %s", what, v.Describe())
		return &Value{Shape: Map}
	}
	for _, key := range v.Keys {
		if len(keys) > 0 && !slices.Contains(keys, key.Text) {
			ds.Addf(key.Pos, "%s has no key %q%s", what, key.Text, Suggest(key.Text, keys))
		}
	}
	return v
}

// Elements returns a list's items. A single value stands for a list of one.
func (v *Value) Elements() []*Value {
	switch {
	case v == nil || v.Shape == Null:
		return nil
	case v.Shape == List:
		return v.Items
	}
	return []*Value{v}
}

func (ds *Diagnostics) asNames(v *Value) (names []*Value) {
	for _, item := range v.Elements() {
		if item.Shape != Scalar {
			ds.Addf(item.Pos, "expected a node's name, not %s", item.Describe())
		} else {
			names = append(names, item)
		}
	}
	return names
}

// nameLength returns how many bytes at the start of text form a name.
func nameLength(text string) int {
	end := strings.IndexFunc(text, func(r rune) bool {
		return !unicode.IsLetter(r) && !unicode.IsDigit(r) && r != '_' && r != '-'
	})
	if end < 0 {
		return len(text)
	}
	return end
}

// HasModels reports whether a models file was given.
func (f *File) HasModels() bool { return f.modelsFile != "" }

// Splits returns the names of the splits.
func (f *File) Splits() []string { return f.splits.Names() }

// RunNames returns the names of the runs.
func (f *File) RunNames() []string {
	if len(f.Runs.Keys) == 0 {
		return []string{"default"}
	}
	return f.Runs.Names()
}

// choose picks a run or a split: the one asked for, the default or the only one.
func (f *File) choose(what, name string, known []string, ds *Diagnostics) string {
	at := f.Pos
	if v := f.defaults.Get(what); name == "" && v != nil {
		name, at = v.Text, v.Pos
	}
	switch {
	case name == "" && len(known) == 1:
		return known[0]
	case name == "" && len(known) > 1:
		ds.Addf(at, "there is no default %s; pass --%[1]s with one of %s", what, strings.Join(known, ", "))
	case name != "" && !slices.Contains(known, name):
		ds.Addf(at, "there is no %s %q%s", what, name, Suggest(name, known))
	}
	return name
}

// Split checks the name of a split; "" asks for the default.
func (f *File) Split(name string, ds *Diagnostics) string {
	return f.choose("split", name, f.Splits(), ds)
}

// Run returns a named run, or a grid's cell as "GRID/CELL"; "" asks for the default.
func (f *File) Run(name string, ds *Diagnostics) Variant {
	if f.Runs.Get(name) == nil {
		if cell, ok := f.cell(name, ds); ok {
			return cell
		}
	}
	name = f.choose("run", name, f.RunNames(), ds)
	return Variant{Name: name, Overrides: Overrides(f.Runs.Get(name))}
}

// A Variant is a run or a grid cell: the graph with some overrides.
type Variant struct {
	Name      string
	Overrides []Override
}

// With returns the variant with further overrides, which are applied last.
func (v Variant) With(more ...Override) Variant {
	return Variant{Name: v.Name, Overrides: slices.Concat(v.Overrides, more)}
}

// An Override replaces a param, a node, a model or a field of either.
type Override struct {
	Key, Value *Value
}

// Set returns an override of the key, placed where the value is.
func Set(key string, value *Value) Override {
	return Override{&Value{Pos: value.Pos, Shape: Scalar, Text: key}, value}
}

// Overrides lists the entries of a map, which may be nil.
func Overrides(m *Value) (list []Override) {
	if m == nil {
		return nil
	}
	for i, key := range m.Keys {
		list = append(list, Override{key, m.Items[i]})
	}
	return wholeFirst(list)
}

// wholeFirst puts whole nodes and models before fields, so that the order in
// the file means nothing.
func wholeFirst(list []Override) []Override {
	slices.SortStableFunc(list, func(a, b Override) int {
		return strings.Count(a.Key.Text, ".") - strings.Count(b.Key.Text, ".")
	})
	return list
}

// ParseSets reads --set arguments, whose paths start at the working directory.
func ParseSets(args []string, ds *Diagnostics) (list []Override) {
	for _, arg := range args {
		key, text, ok := strings.Cut(arg, "=")
		source := &Source{Name: "--set " + arg, text: text, flag: true}
		at := Pos{Source: source}
		var err error
		if source.Dir, err = os.Getwd(); err != nil {
			ds.Addf(at, "%v", err)
		} else if !ok {
			ds.Addf(at, "write KEY=VALUE")
		} else if v := parse(source, ds); v != nil {
			list = append(list, Override{&Value{Pos: at, Shape: Scalar, Text: strings.TrimSpace(key)}, v})
		}
	}
	return list
}

func names(m map[string]*Value) []string { return slices.Collect(maps.Keys(m)) }

// CheckDefaults reports a default run or split that does not exist.
func (f *File) CheckDefaults(ds *Diagnostics) {
	if f.defaults.Get("run") != nil {
		f.Run("", ds)
	}
	if f.defaults.Get("split") != nil {
		f.Split("", ds)
	}
}
