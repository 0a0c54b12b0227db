package load

import (
	"cmp"
	"context"
	"crypto/sha256"
	"fmt"
	"slices"
	"strings"

	"colieeflow/engine"
	"colieeflow/nodes/internal/linked"
	"colieeflow/nodes/internal/par"
	"colieeflow/nodes/internal/textfile"
	"colieeflow/nodes/ir"
)

// Fragments reads the queries of Task 2: each case's entailed_fragment.txt,
// under the name of the case's folder.
type Fragments struct {
	// Docs comes from load.paragraphs.
	Docs ir.Docs `in:"docs"`

	// Dir holds a folder for each case.
	Dir engine.Path `param:"dir,required"`
	// Group says which cases share a fold. With source, they are those linked by
	// the same paragraphs or the same base_case.txt, unless that file only
	// repeats the fragment. With fragment, they are those with the same fragment.
	Group string `param:"group" enum:"source,fragment"`
}

// Run implements engine.Node.
func (n Fragments) Run(ctx context.Context) (ir.Docs, error) {
	cases, err := listEntailmentCases(ctx, string(n.Dir))
	if err != nil {
		return ir.Docs{}, err
	}
	var paths []string
	for _, c := range cases {
		// A missing base case is like one that repeats the fragment.
		paths = append(paths, c.fragment, cmp.Or(c.base, c.fragment))
	}
	texts, err := textfile.ReadAll(ctx, string(n.Dir), paths)
	if err != nil {
		return ir.Docs{}, err
	}
	items, bases := make([]ir.Doc, len(cases)), make([]string, len(cases))
	err = par.For(ctx, len(cases), func(i int) error {
		c := cases[i]
		items[i] = ir.Doc{ID: c.id, Text: strings.TrimSpace(texts[2*i]), Group: wordsDigest(texts[2*i])}
		if items[i].Text == "" {
			return engine.BadInput(c.fragment, 0, "the file is empty")
		}
		if n.Group == "fragment" {
			return nil
		}
		var paragraphs []string
		for _, p := range n.Docs.Under(c.id) {
			paragraphs = append(paragraphs, p.Text)
		}
		if paragraphs == nil {
			return fmt.Errorf("docs has no paragraphs of case %s: load both from one folder", c.id)
		}
		if base := wordsDigest(texts[2*i+1]); base != items[i].Group && base != wordsDigest() {
			bases[i] = base
		}
		items[i].Group = wordsDigest(paragraphs...)
		return nil
	})
	if err != nil {
		return ir.Docs{}, err
	}
	sets := linked.Sets[string]{}
	for i, base := range bases {
		if base != "" {
			sets.Link(items[i].Group, base)
		}
	}
	for i := range items {
		items[i].Group = sets.Least(items[i].Group)
	}
	return ir.NewDocs(items), nil
}

// wordsDigest identifies texts whatever their spacing.
func wordsDigest(texts ...string) string {
	var words []byte
	for _, text := range texts {
		words = slices.Grow(words, len(text)+1)
		for word := range strings.FieldsSeq(text) {
			words = append(append(words, word...), ' ')
		}
	}
	return fmt.Sprintf("%.12x", sha256.Sum256(words))
}
