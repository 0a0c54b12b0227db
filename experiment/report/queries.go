package report

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"colieeflow/engine"
	"colieeflow/experiment"
	"colieeflow/nodes/ir"
	"colieeflow/nodes/text"
)

// These keep a page of thousands of queries quick to open.
const (
	shownHits    = 10
	passageWords = 70
	maxQueryText = 3000
	maxBlockText = 20_000
)

// A query is one entry of the searchable view.
type query struct {
	ID     string   `json:"id"`
	Text   string   `json:"text"`
	Score  *float64 `json:"score,omitempty"`
	Hits   []hit    `json:"hits,omitempty"`
	Blocks []block  `json:"blocks,omitempty"`
	// Drawing is SVG in which all text has been escaped.
	Drawing string `json:"drawing,omitempty"`
}

type hit struct {
	ID string `json:"id"`
	// Rank is 0 for a gold document that was not ranked.
	Rank     int     `json:"rank"`
	Score    float64 `json:"score"`
	Returned bool    `json:"returned,omitempty"`
	// Fate is set for a gold document.
	Fate    string `json:"fate,omitempty"`
	Passage string `json:"passage,omitempty"`
}

// A block is what one node holds for the query, as `show` prints it.
type block struct {
	Node string `json:"node"`
	Text string `json:"text"`
}

func clip(s string, size int) string {
	if len(s) <= size {
		return s
	}
	return strings.ToValidUTF8(s[:size], "") + fmt.Sprintf(" … (%d more bytes)", len(s)-size)
}

func (st *stages) queries(ctx context.Context, tested experiment.Sample) ([]query, error) {
	set, ok := st.find(queriesNode).value.(engine.QuerySet)
	if !ok {
		return nil, nil
	}
	texts := set.Groups()
	docs, isDocs := set.(ir.Docs)
	list, index := make([]query, len(texts)), map[string]*query{}
	for i, id := range slices.Sorted(maps.Keys(texts)) {
		if isDocs {
			texts[id] = docs.Whole(id)
		}
		list[i] = query{ID: id, Text: clip(strings.TrimSpace(texts[id]), maxQueryText)}
		index[id] = &list[i]
	}
	for i, id := range tested.Queries {
		if q := index[id]; q != nil && len(tested.Den) > 0 && tested.Den[i] > 0 {
			q.Score = new(tested.Num[i] / tested.Den[i])
		}
	}
	for _, s := range st.all {
		if _, isText := s.value.(ir.Docs); !isText || st.selected == nil && s.name != queriesNode {
			addBlocks(s, index)
		}
	}
	if st.selected == nil {
		return list, nil
	}
	for i := range list {
		list[i].Hits = st.hits(list[i].ID)
	}
	return list, st.addPassages(ctx, list, docs)
}

// addBlocks gives each query its entries of a stage's value.
func addBlocks(s stage, index map[string]*query) {
	add := func(id string, value engine.Shower) {
		var shown strings.Builder
		if q := index[id]; q != nil && value.Show(&shown) == nil {
			// The first line only counts the entries.
			_, body, _ := strings.Cut(shown.String(), "\n")
			q.Blocks = append(q.Blocks, block{s.name, clip(body, maxBlockText)})
		}
	}
	switch v := s.value.(type) {
	case ir.Docs:
		runs(v.Items, func(d ir.Doc) string { return d.ID }, func(id string, items []ir.Doc) { add(id, ir.Docs{Items: items}) })
	case ir.Prompts:
		runs(v.Items, func(p ir.Prompt) string { return p.Query }, func(id string, items []ir.Prompt) { add(id, ir.Prompts{Items: items}) })
	case ir.Replies:
		runs(v.Items, func(r ir.Reply) string { return r.Query }, func(id string, items []ir.Reply) { add(id, ir.Replies{Items: items}) })
	case ir.Answers:
		runs(v.Items, func(a ir.Answer) string { return a.Query }, func(id string, items []ir.Answer) { add(id, ir.Answers{Items: items}) })
	case ir.Outcomes:
		for i, c := range v.Cases {
			add(c.ID, ir.Outcomes{Cases: v.Cases[i : i+1]})
		}
	case ir.Judgments:
		// Each stage of judgments holds the one before, so the last replaces it.
		for _, c := range v.Cases {
			if q := index[c.ID]; q != nil {
				var explained strings.Builder
				c.Explain(&explained)
				q.Blocks = slices.DeleteFunc(q.Blocks, func(b block) bool { return b.Node == "judgment" })
				q.Blocks, q.Drawing = append(q.Blocks, block{"judgment", clip(explained.String(), maxBlockText)}), c.SVG()
			}
		}
	}
}

// runs visits each stretch of items that have one id.
func runs[T any](items []T, id func(T) string, visit func(string, []T)) {
	for len(items) > 0 {
		n := 1
		for n < len(items) && id(items[n]) == id(items[0]) {
			n++
		}
		visit(id(items[0]), items[:n])
		items = items[n:]
	}
}

// hits lists a query's best documents, and every one that is returned or gold.
func (st *stages) hits(id string) (hits []hit) {
	ranked, _ := st.ranked.Find(id)
	selected, _ := st.selected.Find(id)
	gold, _ := st.labels.Find(id)
	fate := map[string]string{}
	for i, f := range st.fatesOf(gold) {
		fate[gold.Docs[i]] = fates[f].Name
	}
	for i, h := range ranked.Hits {
		if chosen := rankOf(selected, h.ID) > 0; i < shownHits || chosen || fate[h.ID] != "" {
			hits = append(hits, hit{ID: h.ID, Rank: i + 1, Score: h.Score, Returned: chosen, Fate: fate[h.ID]})
		}
	}
	for _, doc := range gold.Docs {
		if rankOf(ranked, doc) == 0 {
			hits = append(hits, hit{ID: doc, Fate: fate[doc]})
		}
	}
	return hits
}

// addPassages takes the passages from the largest collection that was loaded.
func (st *stages) addPassages(ctx context.Context, list []query, queries ir.Docs) error {
	node := text.Passages{Queries: queries, Words: passageWords}
	for _, s := range st.all {
		if docs, ok := s.value.(ir.Docs); ok && s.name != queriesNode && len(docs.Items) > len(node.Docs.Items) {
			node.Docs = docs
		}
	}
	var wanted []*hit
	for _, q := range list {
		shown := ir.List{Query: q.ID}
		for i, h := range q.Hits {
			if node.Docs.Pieces(h.ID) != nil && queries.Pieces(q.ID) != nil {
				shown.Hits, wanted = append(shown.Hits, ir.Hit{ID: h.ID}), append(wanted, &q.Hits[i])
			}
		}
		if shown.Hits != nil {
			node.Ranking.Lists = append(node.Ranking.Lists, shown)
		}
	}
	passages, err := node.Run(ctx)
	for i, passage := range passages.Items {
		wanted[i].Passage = clip(strings.Join(strings.Fields(passage.Text), " "), 20*passageWords)
	}
	return err
}
