package reference

import (
	"reflect"
	"time"

	"github.com/google/jsonschema-go/jsonschema"

	"colieeflow/engine"
)

type schema = jsonschema.Schema

// Schema returns a JSON Schema of pipeline files, for completion in editors.
func Schema(kinds []engine.Description) *jsonschema.Schema {
	node := &schema{Type: "object", Required: []string{"use"}}
	use := &schema{}
	for _, d := range kinds {
		use.AnyOf = append(use.AnyOf, &schema{Const: new(any(d.Name)), Description: d.Help})
		node.AllOf = append(node.AllOf, &schema{
			If:   &schema{Required: []string{"use"}, Properties: map[string]*schema{"use": {Const: new(any(d.Name))}}},
			Then: kindSchema(d),
		})
	}
	use.AnyOf = append(use.AnyOf, reference())
	node.Properties = map[string]*schema{"use": use}
	mapOf := func(help string, each *schema) *schema {
		return &schema{Types: []string{"object", "null"}, Description: help, AdditionalProperties: each}
	}
	names := func(help string) *schema {
		return &schema{Types: []string{"array", "string"}, Description: help, Items: &schema{Type: "string"}}
	}
	return &schema{
		Schema: "http://json-schema.org/draft-07/schema#", Title: "colieeflow pipeline",
		Type: "object", Required: []string{"nodes", "output"}, AdditionalProperties: forbidden(),
		Properties: map[string]*schema{
			"params": mapOf("Values that nodes read as $name and that --set overrides.", nil),
			"splits": mapOf("For each split, the values that nodes read as $split.key.", mapOf("", nil)),
			"nodes":  mapOf("The graph: name: {use: kind, field: value}.", node),
			"output": names("Nodes whose values are written as files."),
			"report": names("Nodes whose metrics are printed."),
			"metric": {Type: "string", Description: "The metric that grids and comparisons test."},
			"default": {Type: "object", Description: "The run and split used when no flag names them.", AdditionalProperties: forbidden(),
				Properties: map[string]*schema{"run": {Type: "string"}, "split": {Type: "string"}}},
			"runs":  mapOf("Named sets of overrides.", mapOf("", nil)),
			"grids": mapOf("Named ablations: a base run, and `each` or `cross`.", mapOf("", nil)),
		},
	}
}

func forbidden() *schema { return &schema{Not: &schema{}} }

// reference matches a param, which may stand for a value of any type.
func reference() *schema { return &schema{Type: "string", Pattern: `^\$`} }

func kindSchema(d engine.Description) *schema {
	s := &schema{Properties: map[string]*schema{"use": {}}, AdditionalProperties: forbidden()}
	for _, f := range d.Fields {
		help := f.Help + "\n\nTakes " + takes(f) + "; " + need(f) + "."
		s.Properties[f.Name] = &schema{Description: help, AnyOf: []*schema{valueSchema(f, f.Type), reference(), {Type: "null"}}}
		if f.Required {
			s.Required = append(s.Required, f.Name)
		}
	}
	return s
}

func valueSchema(f engine.FieldDescription, t reflect.Type) *schema {
	switch kind := t.Kind(); {
	case kind == reflect.Slice:
		each := func() *schema { return &schema{AnyOf: []*schema{valueSchema(f, t.Elem()), reference()}} }
		return &schema{AnyOf: []*schema{{Type: "array", Items: each()}, each()}}
	case f.Input || t == reflect.TypeFor[time.Duration]() || t.Implements(reflect.TypeFor[engine.Role]()):
		return &schema{Type: "string"}
	case t == reflect.TypeFor[engine.Command]():
		return &schema{Type: "array"}
	case t == reflect.TypeFor[engine.JSON]():
		return &schema{}
	case kind == reflect.Pointer:
		return valueSchema(f, t.Elem())
	case kind == reflect.Map || kind == reflect.Struct:
		return &schema{Type: "object"}
	case kind == reflect.Bool:
		return &schema{Type: "boolean"}
	case kind == reflect.String && f.Enum != nil:
		s := &schema{}
		for _, choice := range f.Enum {
			s.Enum = append(s.Enum, choice)
		}
		return s
	case kind == reflect.String:
		return &schema{Types: []string{"string", "number", "boolean"}}
	case kind == reflect.Float32 || kind == reflect.Float64:
		return &schema{Type: "number", Minimum: f.Min, Maximum: f.Max}
	}
	return &schema{Type: "integer", Minimum: f.Min, Maximum: f.Max}
}
