package engine

import (
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/dominikbraun/graph"
	"github.com/dominikbraun/graph/draw"
)

// WriteDOT draws the plan's steps in Graphviz's language.
func (p *Plan) WriteDOT(w io.Writer) error {
	escape := strings.NewReplacer(`\`, `\\`, `"`, `\"`, "\n", " ").Replace
	g := graph.New(graph.StringHash, graph.Directed())
	ids, taken := map[*Step]string{}, map[string]bool{}
	for _, s := range p.Steps {
		name := escape(s.Name())
		if ids[s] = name; taken[name] {
			ids[s] += fmt.Sprint(" #", s.index)
		}
		taken[ids[s]] = true
		if err := g.AddVertex(ids[s], graph.VertexAttribute("label", name+`\n`+s.Kind.Name), graph.VertexAttribute("shape", "box")); err != nil {
			return err
		}
		fields := map[*Step][]string{}
		for _, in := range s.Inputs {
			fields[in.Step] = append(fields[in.Step], in.Field.Name)
		}
		for from, names := range fields {
			if err := g.AddEdge(ids[from], ids[s], graph.EdgeAttribute("label", strings.Join(names, ", "))); err != nil {
				return err
			}
		}
	}
	var text strings.Builder
	if err := draw.DOT(g, &text); err != nil {
		return err
	}
	// The library writes its statements in map order, with blank lines between.
	lines := slices.DeleteFunc(strings.Split(text.String(), "\n"), func(line string) bool { return strings.TrimSpace(line) == "" })
	slices.Sort(lines[1 : len(lines)-1])
	_, err := fmt.Fprintln(w, strings.Join(lines, "\n"))
	return err
}
