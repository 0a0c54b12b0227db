package llm

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"unicode"

	"colieeflow/engine"
	"colieeflow/nodes/ir"
)

// Prompt fills a template for each query, or for each pair of a query and a
// ranked document. The template is a Go text/template file that may use .Query,
// .Docs (each with .ID and .Text) and .Examples (each with .Query, .Docs and
// .Yes), and may define a block called "system".
type Prompt struct {
	Queries ir.Docs `in:"queries"`
	// Context holds the documents that come with each query, under the query's id.
	Context *ir.Docs `in:"context,optional"`
	// Ranking names each query's documents in place of context, and docs holds their texts.
	Ranking *ir.Ranking `in:"ranking,optional"`
	Docs    *ir.Docs    `in:"docs,optional"`
	// Examples comes from llm.examples.
	Examples *ir.Examples `in:"examples,optional"`

	// Template is the template file.
	Template engine.Path `param:"template,required,text"`
	// Japanese is the template for queries that are written in Japanese.
	Japanese engine.Path `param:"japanese,text"`
	// Each is query for one prompt that shows all of a query's documents, or
	// pair for one prompt for each document.
	Each string `param:"each" enum:"query,pair"`
	// Clip cuts each document, and each example's text, to this many characters; 0 cuts nothing.
	Clip int `param:"clip" min:"0"`
}

// Check implements engine.Checker.
func (n Prompt) Check() error {
	switch {
	case (n.Ranking == nil) != (n.Docs == nil):
		return errors.New("ranking and docs go together")
	case n.Ranking != nil && n.Context != nil:
		return errors.New("the documents come from context or from ranking, not from both")
	case n.Each == "pair" && n.Ranking == nil:
		return errors.New("each: pair needs ranking and docs")
	}
	return nil
}

// Run implements engine.Node.
func (n Prompt) Run(ctx context.Context) (ir.Prompts, error) {
	var out ir.Prompts
	usual, err := loadForm(ctx, n.Template)
	japanese := usual
	if err == nil && n.Japanese != "" {
		japanese, err = loadForm(ctx, n.Japanese)
	}
	if err != nil {
		return out, err
	}
	clip := clipper{limit: n.Clip}
	ids, _ := n.Queries.Texts()
	for _, id := range ids {
		if err := ctx.Err(); err != nil {
			return out, err
		}
		data, err := n.gather(id, &clip)
		if err != nil {
			return out, fmt.Errorf("query %s: %w", id, err)
		}
		f := usual
		if isJapanese(data.Query) {
			f = japanese
		}
		shown := [][]ir.Passage{data.Docs}
		if n.Each == "pair" {
			shown = slices.Collect(slices.Chunk(data.Docs, 1))
		}
		for _, data.Docs = range shown {
			p := ir.Prompt{Query: id}
			if p.System, p.User, err = f.fill(data); err != nil {
				return out, err
			}
			for _, d := range data.Docs {
				p.Offered = append(p.Offered, d.ID)
			}
			if n.Each == "pair" {
				p.Doc, p.Offered = p.Offered[0], nil
			}
			out.Items = append(out.Items, p)
		}
	}
	if clip.cut > 0 {
		engine.Notef(ctx, "%d of %d texts were cut to %d characters", clip.cut, clip.seen, n.Clip)
	}
	return out, nil
}

func (n Prompt) gather(id string, clip *clipper) (fields, error) {
	query, _ := whole(n.Queries, id)
	docs := passages(n.Context, id)
	if n.Context != nil && docs == nil {
		return fields{}, errors.New("context has no document for it")
	}
	if n.Ranking != nil {
		list, ok := n.Ranking.Find(id)
		if !ok {
			return fields{}, errors.New("ranking has no list for it")
		}
		for _, hit := range list.Hits {
			doc, ok := whole(*n.Docs, hit.ID)
			if !ok {
				return fields{}, fmt.Errorf("ranking holds %s, which is not in docs", hit.ID)
			}
			docs = append(docs, ir.Passage{ID: hit.ID, Text: doc.Text})
		}
	}
	data := fields{Query: query.Text, Docs: clip.all(docs)}
	if n.Examples != nil {
		shots, ok := n.Examples.Find(id)
		if !ok {
			return fields{}, errors.New("examples has none for it")
		}
		for _, x := range shots.Examples {
			x.Query, x.Docs = clip.text(x.Query), clip.all(x.Docs)
			data.Examples = append(data.Examples, x)
		}
	}
	return data, nil
}

// A clipper cuts texts to a number of characters, and counts them.
type clipper struct{ limit, seen, cut int }

func (c *clipper) text(text string) string {
	c.seen++
	if c.limit == 0 {
		return text
	}
	count := 0
	for at := range text {
		if count++; count > c.limit {
			c.cut++
			return text[:at] + "…"
		}
	}
	return text
}

func (c *clipper) all(docs []ir.Passage) []ir.Passage {
	docs = slices.Clone(docs)
	for i := range docs {
		docs[i].Text = c.text(docs[i].Text)
	}
	return docs
}

// isJapanese weighs the scripts, so that a quoted term does not change the language.
func isJapanese(text string) bool {
	lead := 0
	for _, r := range text {
		if unicode.In(r, unicode.Hiragana, unicode.Katakana, unicode.Han) {
			lead += 3
		} else if unicode.IsLetter(r) {
			lead--
		}
	}
	return lead > 0
}
