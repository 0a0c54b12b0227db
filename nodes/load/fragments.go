package load

import (
	"cmp"
	"context"
	"crypto/sha256"
	"fmt"
	"strings"

	"colieeflow/engine"
	"colieeflow/nodes/internal/linked"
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
	items, sets := make([]ir.Doc, len(cases)), linked.Sets[string]{}
	for i, c := range cases {
		items[i] = ir.Doc{ID: c.id, Text: strings.TrimSpace(texts[2*i]), Group: wordsDigest(texts[2*i])}
		if items[i].Text == "" {
			return ir.Docs{}, engine.BadInput(c.fragment, 0, "the file is empty")
		}
		if n.Group == "fragment" {
			continue
		}
		var paragraphs []string
		for _, p := range n.Docs.Under(c.id) {
			paragraphs = append(paragraphs, p.Text)
		}
		if paragraphs == nil {
			return ir.Docs{}, fmt.Errorf("docs has no paragraphs of case %s: load both from one folder", c.id)
		}
		own := wordsDigest(paragraphs...)
		if base := wordsDigest(texts[2*i+1]); base != items[i].Group && base != wordsDigest() {
			sets.Link(own, base)
		}
		items[i].Group = own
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
		for word := range strings.FieldsSeq(text) {
			words = append(append(words, word...), ' ')
		}
	}
	return fmt.Sprintf("%.12x", sha256.Sum256(words))
}
