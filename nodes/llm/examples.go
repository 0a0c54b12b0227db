package llm

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"golang.org/x/text/unicode/norm"

	"colieeflow/engine"
	"colieeflow/nodes/ir"
)

// Examples picks each query's few-shot examples: its nearest training
// questions, with their documents and gold answers. It passes over the query
// itself, its text under another id, and the other members of its group.
type Examples struct {
	// Ranking ranks the training questions for each query. It must go deep
	// enough to hold k that may be used.
	Ranking ir.Ranking `in:"ranking"`
	Queries ir.Docs    `in:"queries"`
	// Examples holds the training questions, such as queries@train.
	Examples ir.Docs `in:"examples"`
	// Context holds the training questions' documents, under the questions' ids.
	Context *ir.Docs `in:"context,optional"`
	// Answers holds the training questions' gold answers. A question without one is never used.
	Answers ir.Answers `in:"answers"`

	// K is the number of examples.
	K int `param:"k" min:"1"`
	// Balance takes exactly k/2 examples answered Yes and k/2 answered No.
	Balance bool `param:"balance"`
	// Earlier gives a dated query no example from its own year or a later one.
	Earlier bool `param:"earlier"`
}

// Check implements engine.Checker.
func (n Examples) Check() error {
	if n.Balance && n.K%2 != 0 {
		return fmt.Errorf("balance needs an even k, and k is %d", n.K)
	}
	return nil
}

// Run implements engine.Node.
func (n Examples) Run(ctx context.Context) (ir.Examples, error) {
	var out ir.Examples
	short := 0
	ids, _ := n.Queries.Texts()
	for _, id := range ids {
		if err := ctx.Err(); err != nil {
			return out, err
		}
		picked, err := n.pick(id)
		if err != nil {
			return out, fmt.Errorf("query %s: %w", id, err)
		}
		if len(picked) < n.K {
			short++
		}
		out.Items = append(out.Items, ir.Shots{Query: id, Examples: picked})
	}
	if short > 0 {
		engine.Notef(ctx, "%d of %d queries have fewer than %d examples", short, len(ids), n.K)
	}
	return out, nil
}

func (n Examples) pick(id string) ([]ir.Example, error) {
	list, ok := n.Ranking.Find(id)
	if !ok {
		return nil, fmt.Errorf("ranking has no list for it")
	}
	query, _ := whole(n.Queries, id)
	wording := letters(query.Text)
	var picked []ir.Example
	taken := map[bool]int{}
	for _, hit := range list.Hits {
		if len(picked) == n.K {
			break
		}
		example, ok := whole(n.Examples, hit.ID)
		if !ok {
			return nil, fmt.Errorf("ranking holds %s, which is not among the examples", hit.ID)
		}
		gold, solved := n.Answers.Find(hit.ID)
		switch {
		case !solved, n.Balance && taken[gold.Yes] == n.K/2:
		case hit.ID == id, query.Group != "" && example.Group == query.Group:
		case n.Earlier && !example.Precedes(query.Year):
		case letters(example.Text) == wording:
		default:
			taken[gold.Yes]++
			picked = append(picked, ir.Example{ID: hit.ID, Query: example.Text, Docs: passages(n.Context, hit.ID), Yes: gold.Yes})
		}
	}
	if n.Balance && len(picked) < n.K {
		return nil, fmt.Errorf("it needs %d examples of each answer, and only %d Yes and %d No among its %d neighbours may be used: rank more neighbours, or lower k",
			n.K/2, taken[true], taken[false], len(list.Hits))
	}
	slices.Reverse(picked)
	return picked, nil
}

// letters reduces a text to what survives retyping: no case, width, spacing or punctuation.
func letters(text string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsLetter(r) || unicode.IsDigit(r) {
			return unicode.ToLower(r)
		}
		return -1
	}, norm.NFKC.String(text))
}

// whole returns a text with its pieces put together.
func whole(docs ir.Docs, id string) (ir.Doc, bool) {
	pieces := docs.Pieces(id)
	if pieces == nil {
		return ir.Doc{}, false
	}
	doc := pieces[0]
	doc.Text = docs.Whole(id)
	return doc, true
}

// passages returns the documents that come with a question: one for each piece.
func passages(context *ir.Docs, question string) []ir.Passage {
	if context == nil {
		return nil
	}
	var docs []ir.Passage
	for i, p := range context.Pieces(question) {
		docs = append(docs, ir.Passage{ID: cmp.Or(p.Meta["article"], strconv.Itoa(i+1)), Text: p.Text})
	}
	return docs
}
