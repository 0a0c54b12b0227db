package engine

import (
	"context"
	"errors"
	"fmt"
	"reflect"
	"strconv"
	"strings"
	"sync"
)

// A Path is a setting that names a file or a folder. A node receives it as an
// absolute path, or "" when it is not set. Its content enters the cache key,
// with the relative names under a folder; its own name and place do not.
type Path string

// A NamedPath is a Path whose last element also enters the key, for a node
// whose output depends on what the file is called.
type NamedPath string

// A NameOrPath is a setting that is an absolute path if the text names something
// on disk or starts like a path, and otherwise stays as written. Only its text
// enters the key.
type NameOrPath string

// JSON is a setting that takes any YAML value, and holds it as JSON with sorted keys.
type JSON string

// A Role is a setting written as the name of an entry in the models file. The
// entry is decoded into the param-tagged fields of the struct whose pointer
// implements Role; each role is decoded once and shared by its steps.
type Role interface {
	// Defaults is called with the role's name before the entry is decoded.
	Defaults(role string)
	// Identity returns all that determines the model's answers, as lines of
	// the key. It is called once a command, before the first step that needs it.
	Identity(ctx context.Context) ([]Line, error)
}

// A Line is one ingredient of a cache key.
type Line struct {
	Name, Value string
}

// A Field is one input or setting of a kind.
type Field struct {
	Name     string
	Type     reflect.Type
	Input    bool
	Required bool
	Min, Max *float64
	Enum     []string

	owner  reflect.Type // the struct that declares the field
	goName string
	index  []int
	noKey  bool
	labels bool
	text   bool
	fold   bool
	used   bool
	maybe  bool
}

// IsRole reports whether the field names a model.
func (f *Field) IsRole() bool { return f.Type.Implements(roleType) }

// isList reports whether an input takes a list of nodes.
func (f *Field) isList() bool { return f.Type.Kind() == reflect.Slice }

// elem is the type of one value that an input takes.
func (f *Field) elem() reflect.Type {
	if k := f.Type.Kind(); k == reflect.Slice || k == reflect.Pointer {
		return f.Type.Elem()
	}
	return f.Type
}

var knownFields sync.Map // reflect.Type -> []Field

// fieldsOf reads the tags of a struct, and of the structs embedded in it.
func fieldsOf(t reflect.Type) ([]Field, error) {
	if known, ok := knownFields.Load(t); ok {
		return known.([]Field), nil
	}
	var fields []Field
	for _, sf := range reflect.VisibleFields(t) {
		if !sf.IsExported() || sf.Anonymous {
			continue
		}
		f, err := parseField(sf)
		if err != nil {
			return nil, fmt.Errorf("field %s: %w", sf.Name, err)
		}
		f.owner = t
		if n := len(sf.Index); n > 1 {
			f.owner = t.FieldByIndex(sf.Index[:n-1]).Type
		}
		fields = append(fields, f)
	}
	knownFields.Store(t, fields)
	return fields, nil
}

func parseField(sf reflect.StructField) (Field, error) {
	f := Field{Type: sf.Type, goName: sf.Name, index: sf.Index}
	tag, input := sf.Tag.Lookup("in")
	if f.Input, f.Required = input, input; !input {
		tag = sf.Tag.Get("param")
	}
	words := strings.Split(tag, ",")
	if f.Name = words[0]; f.Name == "" {
		return f, errors.New("an exported field needs an in or a param tag")
	}
	for _, option := range words[1:] {
		switch option {
		case "optional":
			f.Required = false
		case "required":
			f.Required = true
		case "nokey":
			f.noKey = true
		case "labels":
			f.labels = true
		case "text":
			f.text = true
		case "used":
			f.used = true
		case "maybe":
			f.maybe = true
		case "fold":
			f.fold = true
		default:
			return f, fmt.Errorf("unknown option %q", option)
		}
	}
	for name, bound := range map[string]**float64{"min": &f.Min, "max": &f.Max} {
		if text, ok := sf.Tag.Lookup(name); ok {
			x, err := strconv.ParseFloat(text, 64)
			if err != nil {
				return f, err
			}
			*bound = &x
		}
	}
	if text, ok := sf.Tag.Lookup("enum"); ok {
		f.Enum = strings.Split(text, ",")
	}
	return f, nil
}
