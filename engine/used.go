package engine

import (
	"slices"

	"colieeflow/engine/pipeline"
)

// fillUsedRoles gives each output's field tagged "used", unless the pipeline sets
// it, the roles behind the other outputs. A description of a system thus cannot
// miss a model that was swapped in.
func (b *builder) fillUsedRoles() {
	var fields []string
	var others []edge
	for _, name := range b.file.Output {
		e, ok := b.edgeTo(name, &b.errors)
		if !ok {
			continue
		}
		d := b.declare(b.scope, e.node, b.Split)
		if d.kind == nil {
			continue
		}
		if i := slices.IndexFunc(d.kind.Fields, func(f Field) bool { return f.used }); i < 0 {
			others = append(others, e)
		} else if field := d.kind.Fields[i].Name; b.scope.Lookup(e.node).Get(field) == nil {
			fields = append(fields, e.node+"."+field)
		}
	}
	if len(fields) == 0 {
		return
	}
	var behind []*Step
	for _, e := range others {
		if n := b.follow(e, view{split: b.Split, evaluated: true}); n != nil {
			behind = append(behind, n.step)
		}
	}
	var roles []string
	for _, s := range withAncestors(behind) {
		for _, m := range s.Models {
			roles = append(roles, m.Name)
		}
	}
	slices.Sort(roles)
	list := &pipeline.Value{Pos: b.file.Pos, Shape: pipeline.List, Items: b.named(slices.Compact(roles))}
	for _, key := range fields {
		b.scope.Override(pipeline.Set(key, list), &b.errors)
	}
}
