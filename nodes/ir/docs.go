package ir

import (
	"cmp"
	"fmt"
	"io"
	"slices"
	"strings"
)

// Docs is a set of texts: queries, candidates, or pieces of either. Items that
// share an id are the pieces of one text, in reading order.
type Docs struct {
	Items []Doc
}

// A Doc is one text, or one piece of a text.
type Doc struct {
	_    struct{} `cbor:",toarray"`
	ID   string   `json:"id"`
	Text string   `json:"text" cbor:"-"`
	// Year is 0 for an undated text.
	Year int `json:"year,omitempty"`
	// Group ties related queries into one fold. Without it, equal texts are related.
	Group string            `json:"group,omitempty"`
	Meta  map[string]string `json:"meta,omitempty"`
}

func (d Doc) id() string { return d.ID }

// Precedes reports whether a training question may inform a query of the year:
// it comes from an earlier year, or one of the two is undated.
func (d Doc) Precedes(year int) bool { return year == 0 || d.Year < year }

// NewDocs sorts items by id, keeping the order of each text's pieces.
func NewDocs(items []Doc) Docs {
	slices.SortStableFunc(items, byID)
	return Docs{Items: items}
}

// Pieces returns the items with the id, or nil.
func (d Docs) Pieces(id string) []Doc {
	start, _ := search(d.Items, id)
	end := start
	for end < len(d.Items) && d.Items[end].ID == id {
		end++
	}
	if start == end {
		return nil
	}
	return d.Items[start:end]
}

// Whole returns the pieces of a text, with a line break between them.
func (d Docs) Whole(id string) string {
	var texts []string
	for _, piece := range d.Pieces(id) {
		texts = append(texts, piece.Text)
	}
	return strings.Join(texts, "\n")
}

// Under returns the items whose ids are the parent's id, a slash and a name,
// such as the paragraphs of one case. It returns nil when there are none.
func (d Docs) Under(parent string) []Doc {
	start, _ := search(d.Items, parent+"/")
	end, _ := search(d.Items, parent+string('/'+1))
	if start == end {
		return nil
	}
	return d.Items[start:end]
}

// Texts returns the distinct ids, and where each one's pieces lie: those of
// ids[i] are Items[starts[i]:starts[i+1]].
func (d Docs) Texts() (ids []string, starts []int) {
	for i, item := range d.Items {
		if i == 0 || item.ID != d.Items[i-1].ID {
			ids, starts = append(ids, item.ID), append(starts, i)
		}
	}
	return ids, append(starts, len(d.Items))
}

// Keep implements engine.Keyed.
func (d Docs) Keep(keep func(string) bool) Docs { return Docs{Items: kept(d.Items, keep)} }

// Groups implements engine.QuerySet.
func (d Docs) Groups() map[string]string {
	groups := map[string]string{}
	for _, item := range slices.Backward(d.Items) {
		groups[item.ID] = cmp.Or(item.Group, item.Text)
	}
	return groups
}

// Bulk implements engine.Bulky.
func (d *Docs) Bulk() []any {
	texts := make([]any, len(d.Items))
	for i := range d.Items {
		texts[i] = &d.Items[i].Text
	}
	return texts
}

// FileName implements engine.Exporter.
func (Docs) FileName(node string) string { return node + ".jsonl" }

// Export writes one JSON object for each item.
func (d Docs) Export(w io.Writer) error { return jsonLines(w, d.Items) }

// Show prints the start of each item, or the whole when there is only one text.
func (d Docs) Show(w io.Writer) error {
	ids, _ := d.Texts()
	fmt.Fprintf(w, "%d texts in %d pieces\n", len(ids), len(d.Items))
	for _, item := range d.Items {
		text := excerpt(item.Text, 100)
		if len(ids) == 1 {
			text = "\n" + item.Text
		}
		fmt.Fprintf(w, "%s  %d bytes", item.ID, len(item.Text))
		if item.Year != 0 {
			fmt.Fprintf(w, ", %d", item.Year)
		}
		fmt.Fprintf(w, "  %s\n", text)
	}
	return nil
}
