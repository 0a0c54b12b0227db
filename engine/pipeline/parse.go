package pipeline

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"go.yaml.in/yaml/v4"
)

// Limits on YAML, far above real use. A generated pipeline of 100,000 steps
// takes about 8 MiB and a million values.
const (
	MaxBytes = 16 << 20
	// MaxValues bounds a value once its aliases and params are expanded.
	MaxValues = 4_000_000
	// MaxMarks bounds the marks that can start a value. It is checked before
	// parsing, which takes some hundred bytes of memory for each.
	MaxMarks = 2_000_000
)

// readFile parses a YAML file. It returns nil after a fault that hides the rest.
func readFile(path string, ds *Diagnostics) *Value {
	source := &Source{Name: path}
	text, err := readBounded(path)
	if err == nil {
		source.Dir, err = filepath.Abs(filepath.Dir(path))
	}
	if pe, ok := errors.AsType[*fs.PathError](err); ok {
		err = pe.Err
	}
	switch {
	case err != nil:
		ds.Addf(Pos{Source: source}, "%v", err)
	case len(text) > MaxBytes:
		ds.Addf(Pos{Source: source}, "a YAML file may hold at most %d MiB", MaxBytes>>20)
	default:
		source.text = strings.TrimPrefix(string(text), "\ufeff")
		return parse(source, ds)
	}
	return nil
}

func readBounded(path string) ([]byte, error) {
	f, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer f.Close()
	return io.ReadAll(io.LimitReader(f, MaxBytes+1))
}

func parse(source *Source, ds *Diagnostics) *Value {
	marks := 0
	for _, mark := range []string{",", ":", "[", "{", "-", "?"} {
		marks += strings.Count(source.text, mark)
	}
	if marks > MaxMarks {
		ds.Addf(Pos{Source: source}, "a YAML file may hold at most %d of the marks , : [ { - ?", MaxMarks)
		return nil
	}
	dec := yaml.NewDecoder(strings.NewReader(source.text))
	c := converter{source: source, ds: ds, anchors: map[*yaml.Node]*Value{}}
	root := &Value{Source: source}
	for {
		var doc yaml.Node
		switch err := dec.Decode(&doc); {
		case errors.Is(err, io.EOF):
			return root
		case err != nil:
			syntaxError(source, err, ds)
			return nil
		}
		switch v := c.convert(doc.Content[0]); {
		case v.size > MaxValues || c.merged > MaxValues:
			ds.Addf(v.Pos, "the file expands to more than %d values", MaxValues)
			return nil
		case root.Shape == Null:
			root = v
		case v.Shape != Null:
			ds.Addf(v.Pos, "a second YAML document starts here; a file holds one")
		}
	}
}

func syntaxError(source *Source, err error, ds *Diagnostics) {
	fault, ok := errors.AsType[*yaml.LoadError](err)
	if !ok {
		fault = &yaml.LoadError{Message: err.Error()}
	}
	at, message := fault.Mark, fault.Message
	switch {
	case fault.Stage == yaml.ReaderStage:
		message += ": save the file as UTF-8"
	case strings.Contains(source.text, "\n\t"):
		message += " (the file is indented with tabs, which YAML forbids)"
	case fault.ContextMark.Line > 0 && fault.ContextMark.Line < at.Line:
		// An open quote or bracket is noticed only further down.
		message += fmt.Sprintf(" %s that starts on line %d", fault.ContextMsg, fault.ContextMark.Line)
	}
	ds.Addf(Pos{source, at.Line, at.Column}, "bad YAML: %s", message)
}

// A converter makes Values from the parser's nodes, which accept repeated keys and
// aliases of any size.
type converter struct {
	source  *Source
	ds      *Diagnostics
	anchors map[*yaml.Node]*Value
	slab    []Value
	// merged counts the entries that << has copied, which unlike an alias takes memory.
	merged int
}

func (c *converter) convert(n *yaml.Node) *Value {
	if len(c.slab) == 0 {
		c.slab = make([]Value, 128)
	}
	v := &c.slab[0]
	c.slab = c.slab[1:]
	v.Pos = Pos{c.source, n.Line, n.Column}
	switch n.Kind {
	case yaml.AliasNode:
		if anchored := c.anchors[n.Alias]; anchored != nil {
			return anchored
		}
		c.ds.Addf(v.Pos, "the alias *%s is inside its own anchor", n.Value)
	case yaml.SequenceNode:
		v.Shape, v.Items = List, make([]*Value, len(n.Content))
		for i, item := range n.Content {
			v.Items[i] = c.convert(item)
		}
	case yaml.MappingNode:
		c.convertMap(n, v)
	default:
		if n.Tag != "!!null" {
			v.Shape, v.Text, v.Quoted = Scalar, n.Value, n.Style != 0
		}
	}
	v.measure()
	if n.Anchor != "" {
		c.anchors[n] = v
	}
	return v
}

func (c *converter) convertMap(n *yaml.Node, v *Value) {
	v.Shape = Map
	seen := make(map[string]*Value, len(n.Content)/2)
	add := func(key, item *Value) {
		seen[key.Text], v.Keys, v.Items = key, append(v.Keys, key), append(v.Items, item)
	}
	var bases []*Value
	for i := 0; i < len(n.Content); i += 2 {
		switch key, item := c.convert(n.Content[i]), c.convert(n.Content[i+1]); {
		case n.Content[i].Tag == "!!merge" && item.Shape == List:
			bases = append(bases, item.Items...)
		case n.Content[i].Tag == "!!merge":
			bases = append(bases, item)
		case key.Shape != Scalar:
			c.ds.Addf(key.Pos, "a key must be a name, not %s", key.Describe())
		case seen[key.Text] != nil:
			c.ds.Addf(key.Pos, "%q is already given on line %d", key.Text, seen[key.Text].Line)
		default:
			add(key, item)
		}
	}
	for _, base := range bases {
		if base.Shape != Map {
			c.ds.Addf(base.Pos, "<< takes a map, not %s", base.Describe())
		}
		if c.merged += len(base.Keys); c.merged > MaxValues {
			return
		}
		for i, key := range base.Keys {
			if seen[key.Text] == nil {
				add(key, base.Items[i])
			}
		}
	}
}
