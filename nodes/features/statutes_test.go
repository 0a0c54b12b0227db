package features

import (
	"math"
	"slices"
	"testing"

	"colieeflow/nodes/ir"
)

func expectColumns(t *testing.T, table ir.Features, row int, want map[string]float64) {
	t.Helper()
	for name, x := range want {
		if got := table.Blocks[0].Row(row)[slices.Index(table.Names, name)]; math.Abs(float64(got)-x) > 1e-6 {
			t.Errorf("row %d: %s is %v, want %v", row, name, got, x)
		}
	}
}

func TestArticles(t *testing.T) {
	// boat, berth, rent and toll each occur in one article, so they weigh the same.
	code := ir.NewDocs([]ir.Doc{
		{ID: "1", Text: "Boats pay rent. Tolls differ.", Meta: map[string]string{"caption": "(Boats)"}},
		{ID: "2", Text: "Rafts are free."},
		{ID: "10", Text: "Article 1 applies to a berth."},
	})
	table, err := Articles{
		Ranking: ir.Ranking{Lists: []ir.List{{Query: "q", Hits: []ir.Hit{{ID: "1"}, {ID: "10"}, {ID: "2"}}}}},
		Queries: ir.NewDocs([]ir.Doc{{ID: "q", Text: "boat berth rent toll"}}), Docs: code,
	}.Run(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	expectColumns(t, table, 0, map[string]float64{"cover.article": 0.75, "cover.sentence": 0.5, "cover.caption": 1, "links.cited": 1, "links.cites": 0})
	expectColumns(t, table, 1, map[string]float64{"cover.article": 0.25, "novelty.gain": 0.5, "links.cites": 1, "links.next_to": 0})
	expectColumns(t, table, 2, map[string]float64{"cover.article": 0, "novelty.gain": 0, "links.cites": 0, "links.next_to": 1})
}

func TestEntailment(t *testing.T) {
	for statement, article := range map[string]string{
		"Even a minor may sublet a boat for 3 days.": "Rent must be paid. A minor may not sublet a boat for 30 days.",
		"未成年者であっても、舟を三日転貸することができる。":                  "賃料は払わなければならない。未成年者は、舟を十三日転貸することができない。",
	} {
		context := ir.NewDocs([]ir.Doc{{ID: "q", Text: article}})
		table, err := Entailment{Queries: ir.NewDocs([]ir.Doc{{ID: "q", Text: statement}}), Context: &context, Buckets: 8}.Run(t.Context())
		if err != nil {
			t.Fatal(err)
		}
		expectColumns(t, table, 0, map[string]float64{
			"overlap.new_number": 1, "wording.negation": 0, "wording.negation_differs": 1, "wording.concession": 1, "wording.duty_in_article": 0,
		})
	}
}

func TestEntailmentFillsEveryBucket(t *testing.T) {
	text := ir.NewDocs([]ir.Doc{{ID: "q", Text: "boat berth rent toll raft minor lease deed pledge lien heir gift loan debt agent guardian"}})
	table, err := Entailment{Queries: text, Context: &text, Buckets: 2}.Run(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	if words := table.Blocks[0].X[len(table.Names)-2:]; slices.Contains(words, 0) {
		t.Errorf("the buckets hold %v", words)
	}
}
