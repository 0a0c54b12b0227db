package load

import (
	"context"
	"crypto/sha256"
	"fmt"
	"strings"

	"colieeflow/engine"
	"colieeflow/nodes/internal/textfile"
	"colieeflow/nodes/ir"
)

// Fragments reads the queries of Task 2: each case's entailed_fragment.txt,
// under the name of the case's folder.
type Fragments struct {
	// Dir holds a folder for each case.
	Dir engine.Path `param:"dir,required"`
	// Group says which cases share a fold: those with the same base_case.txt,
	// or those with the same paragraphs.
	Group string `param:"group" enum:"base_case,paragraphs"`
}

// Run implements engine.Node.
func (n Fragments) Run(ctx context.Context) (ir.Docs, error) {
	cases, err := listEntailmentCases(ctx, string(n.Dir))
	if err != nil {
		return ir.Docs{}, err
	}
	// Each case's fragment comes first, and then the files that make its group.
	var paths []string
	starts := make([]int, len(cases)+1)
	for i, c := range cases {
		paths = append(paths, c.fragment)
		if n.Group == "paragraphs" {
			paths = append(paths, c.paragraphPaths()...)
		} else if c.base != "" {
			paths = append(paths, c.base)
		}
		starts[i+1] = len(paths)
	}
	texts, err := textfile.ReadAll(ctx, string(n.Dir), paths)
	if err != nil {
		return ir.Docs{}, err
	}
	items := make([]ir.Doc, len(cases))
	for i, c := range cases {
		own := texts[starts[i]:starts[i+1]]
		if items[i] = (ir.Doc{ID: c.id, Text: strings.TrimSpace(own[0])}); items[i].Text == "" {
			return ir.Docs{}, engine.BadInput(c.fragment, 0, "the file is empty")
		}
		if words := strings.Fields(strings.Join(own[1:], " ")); len(words) > 0 {
			items[i].Group = fmt.Sprintf("%.12x", sha256.Sum256([]byte(strings.Join(words, " "))))
		}
	}
	return ir.NewDocs(items), nil
}
