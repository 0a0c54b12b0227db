package features

import (
	"math"
	"slices"
	"testing"

	"colieeflow/nodes/ir"
)

func TestParagraphs(t *testing.T) {
	table, err := Paragraphs{
		Ranking: ir.Ranking{Lists: []ir.List{{Query: "q", Hits: []ir.Hit{{ID: "1"}, {ID: "2"}, {ID: "3"}}}}},
		Queries: ir.NewDocs([]ir.Doc{{ID: "q", Text: "Tenants pay the rent"}}),
		Docs:    ir.NewDocs([]ir.Doc{{ID: "1", Text: "The tenant promises:"}, {ID: "2", Text: "(x) tenant pays rent, rent"}, {ID: "3", Text: "Costs."}}),
	}.Run(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	// Two of three paragraphs have "tenant", and one has "pay" and "rent".
	common, rare := math.Pow(math.Log(1+1.5/2.5), 2), math.Pow(math.Log(1+2.5/1.5), 2)
	share := common / (common + 2*rare)
	for name, want := range map[string][3]float64{
		"coverage.rare":        {share, 1, 0},
		"coverage.plain":       {1.0 / 3, 1, 0},
		"coverage.longest_run": {math.Log(2), math.Log(4), 0},
		"neighbours.before":    {0, share, 1},
		"neighbours.after":     {1, 0, 0},
		"layout.opens_list":    {1, 0, 0},
		"layout.list_item":     {0, 1, 0},
	} {
		for i := range want {
			if got := table.Blocks[0].Row(i)[slices.Index(table.Names, name)]; math.Abs(float64(got)-want[i]) > 1e-6 {
				t.Errorf("%s of paragraph %d is %v, want %v", name, i+1, got, want[i])
			}
		}
	}
}
