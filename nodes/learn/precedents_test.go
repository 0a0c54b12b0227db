package learn

import (
	"math"
	"testing"

	"colieeflow/nodes/ir"
)

func TestPrecedentsNeverUseTheirOwnGroup(t *testing.T) {
	docs := ir.NewDocs([]ir.Doc{{ID: "a", Text: "oral disclosure"}, {ID: "b", Text: "spoken secrets"}, {ID: "c", Text: "return copies"}})
	queries := ir.NewDocs([]ir.Doc{{ID: "q1", Text: "secrets", Group: "g"}, {ID: "q2", Text: "secrets", Group: "g"}, {ID: "q3", Text: "secrets", Group: "h"}})
	book, err := FitPrecedents{Queries: queries, Docs: docs, Labels: ir.Labels{Queries: []ir.Gold{{Query: "q1", Docs: []string{"a"}}}}}.Run(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	var all ir.Ranking
	for _, q := range queries.Items {
		all.Lists = append(all.Lists, ir.List{Query: q.ID, Hits: []ir.Hit{{ID: "a"}, {ID: "b"}, {ID: "c"}}})
	}
	ranking, err := Precedents{Model: book, Ranking: all, Queries: queries, Docs: docs, Power: 4}.Run(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	for _, list := range ranking.Lists {
		for _, hit := range list.Hits {
			want := 0.0
			if list.Query == "q3" && hit.ID == "a" {
				want = 1
			}
			if math.Abs(hit.Score-want) > 1e-6 {
				t.Errorf("%s scores %v for %s, want %v", hit.ID, hit.Score, list.Query, want)
			}
		}
	}
}
