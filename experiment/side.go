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

// A side is one of the two runs.
type side struct {
	scope *pipeline.Scope
	graph map[engine.Place]engine.Resolved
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
// that is left to its default gives nil, and a role with no model an empty map.
func (s side) written(node, field string) *pipeline.Value {
	v := cmp.Or(s.scope.Lookup(node), &pipeline.Value{Shape: pipeline.Map})
	if field != "" {
		if v = v.Get(field); v == nil {
			return nil
		}
	}
	return (&pipeline.Resolver{Scope: s.scope, KeepSplit: true}).Resolve(v)
}

func (s side) field(node engine.Place, name string) *engine.Field {
	fields := s.graph[node].Kind.Fields
	return &fields[slices.IndexFunc(fields, func(f engine.Field) bool { return f.Name == name })]
}

// role returns the role that a field names, or "".
func (s side) role(node engine.Place, field string) string {
	if v := s.written(node.Node, field); v != nil && s.field(node, field).IsRole() {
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
