package engine

import (
	"cmp"
	"slices"
	"strings"
)

// A Place is a node for a split.
type Place struct{ Node, Split string }

func (p Place) String() string {
	if p.Split == "" {
		return p.Node
	}
	return p.Node + "@" + p.Split
}

// A Resolved is a node as a variant sees it. Unlike a step, it keeps its own
// name when another node is equal to it, and it knows nothing of folds.
type Resolved struct {
	Kind     *Kind
	Settings []Line
	// Inputs is by field.
	Inputs map[string][]Place
	// Paths holds the files and folders that the node names.
	Paths []string
}

// Graph returns the nodes that the variant needs.
func (v *Variant) Graph() map[Place]Resolved {
	graph := make(map[Place]Resolved, len(v.declarations))
	for _, d := range v.declarations {
		n := Resolved{Kind: d.kind, Settings: d.settings, Inputs: map[string][]Place{}}
		for _, e := range d.edges {
			n.Inputs[e.field.Name] = append(n.Inputs[e.field.Name], Place{e.node, cmp.Or(e.split, d.Split)})
		}
		for _, use := range d.paths {
			if use.path != "" {
				n.Paths = append(n.Paths, use.path)
			}
		}
		graph[Place{d.name, d.Split}] = n
	}
	return graph
}

// Place returns the target's node for its split, given the evaluated one.
func (t Target) Place(evaluated string) Place {
	node, split, _ := strings.Cut(t.Node, "@")
	return Place{node, cmp.Or(split, evaluated)}
}

// Reads reports whether the variant needs the param, node or "models.ROLE".
func (v *Variant) Reads(name string) bool {
	return slices.ContainsFunc(v.declarations, func(d *declaration) bool { return d.Read(name) })
}
