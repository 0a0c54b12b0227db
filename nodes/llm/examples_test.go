package llm

import (
	"strings"
	"testing"

	"colieeflow/nodes/ir"
)

func TestExamples(t *testing.T) {
	query := ir.Doc{ID: "self", Text: "A minor may rescind.", Group: "g", Year: 2019}
	// In order of similarity. An id that starts with y is answered Yes.
	train := []ir.Doc{
		{ID: "self", Text: "reworded"}, {ID: "twin", Text: "Ａ minor  may RESCIND"}, {ID: "sibling", Text: "s", Group: "g"},
		{ID: "unlabelled", Text: "u"}, {ID: "y-same-year", Text: "1", Year: 2019}, {ID: "later", Text: "2", Year: 2020},
		{ID: "y1", Text: "3", Year: 2018}, {ID: "y2", Text: "4"}, {ID: "y3", Text: "5"}, {ID: "n1", Text: "6"}, {ID: "n2", Text: "7"},
	}
	list, gold := ir.List{Query: "self"}, []ir.Answer{}
	for _, d := range train {
		list.Hits = append(list.Hits, ir.Hit{ID: d.ID})
		if d.ID != "unlabelled" {
			gold = append(gold, ir.Answer{Query: d.ID, Yes: d.ID[0] == 'y'})
		}
	}
	n := Examples{
		Ranking: ir.Ranking{Lists: []ir.List{list}}, Queries: ir.Docs{Items: []ir.Doc{query}}, Examples: ir.NewDocs(train), Answers: ir.NewAnswers(gold),
		Context: &ir.Docs{Items: []ir.Doc{{ID: "y1", Text: "Rule.", Meta: map[string]string{"article": "5"}}}},
		K:       4, Earlier: true,
	}
	check := func(want string) []ir.Example {
		t.Helper()
		var ids []string
		picked := must(n.Run(t.Context())).Items[0].Examples
		for _, x := range picked {
			ids = append(ids, x.ID)
		}
		if got := strings.Join(ids, " "); got != want {
			t.Fatalf("the examples are %s, want %s", got, want)
		}
		return picked
	}
	if x := check("n1 y3 y2 y1")[3]; !x.Yes || x.Query != "3" || x.Docs[0] != (ir.Passage{ID: "5", Text: "Rule."}) {
		t.Errorf("the nearest example is %+v", x)
	}
	n.Balance = true
	check("n2 n1 y2 y1")
	n.Earlier = false
	check("n1 y1 later y-same-year")
	n.K = 8
	_, err := n.Run(t.Context())
	wantError(t, err, "query self", "4 examples of each answer", "4 Yes and 3 No")
}
