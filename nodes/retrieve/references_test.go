package retrieve

import (
	"reflect"
	"testing"

	"colieeflow/nodes/ir"
)

func TestReferences(t *testing.T) {
	code := ir.NewDocs([]ir.Doc{
		{ID: "8", Text: "Article 8 A rule."},
		{ID: "9", Text: "Article 9 Despite the preceding Article, another."},
		{ID: "10", Text: "Article 10 Article 9 applies mutatis mutandis."},
		{ID: "11", Text: "Article 11 See Article 12."},
		{ID: "12", Text: "Article 12 Unrelated."},
	})
	hit := func(id string, score float64) ir.Hit { return ir.Hit{ID: id, Score: score} }
	ranking := ir.Ranking{Lists: []ir.List{{Query: "q", Hits: []ir.Hit{hit("9", 2), hit("11", -1), hit("8", -2)}}}}
	for follow, want := range map[string][]ir.Hit{
		"cited":  {hit("9", 2), hit("8", 0), hit("11", -1)},
		"citing": {hit("9", 2), hit("10", 0), hit("11", -1), hit("8", -2)},
		"both":   {hit("9", 2), hit("8", 0), hit("10", 0), hit("11", -1)},
	} {
		got, err := References{Ranking: ranking, Docs: code, From: 1, Follow: follow, Weight: 0.5}.Run(t.Context())
		if err != nil || !reflect.DeepEqual(got.Lists[0].Hits, want) {
			t.Errorf("%s: got %v, %v; want %v", follow, got, err, want)
		}
	}
}
