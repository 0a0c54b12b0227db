package features

import (
	"math"
	"slices"
	"strings"
	"testing"

	"colieeflow/nodes/ir"
)

func ranked(hits ...ir.Hit) ir.Ranking { return ir.Ranking{Lists: []ir.List{{Query: "q", Hits: hits}}} }

// expect checks one column of the first query's rows.
func expect(t *testing.T, table ir.Features, name string, want ...float64) {
	t.Helper()
	column, b := slices.Index(table.Names, name), table.Blocks[0]
	if column < 0 {
		t.Fatalf("no column %s in %q", name, table.Names)
	}
	got := make([]float64, len(b.Docs))
	for i := range got {
		got[i] = float64(b.Row(i)[column])
	}
	if !slices.EqualFunc(got, want, func(a, b float64) bool { return math.Abs(a-b) < 1e-4 }) {
		t.Errorf("%s is %.4f, want %.4f", name, got, want)
	}
}

func TestRankingsAndJoin(t *testing.T) {
	rows := ranked(ir.Hit{ID: "a"}, ir.Hit{ID: "b"}, ir.Hit{ID: "c"}, ir.Hit{ID: "d"})
	scores := ranked(ir.Hit{ID: "c", Score: 5}, ir.Hit{ID: "b", Score: 5}, ir.Hit{ID: "a", Score: 1})
	pairs, err := Rankings{Ranking: rows, Rankings: []ir.Ranking{rows, scores}, Names: []string{"flat", "x"}, Group: "g"}.Run(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	expect(t, pairs, "g.flat_z", 0, 0, 0, 0)
	expect(t, pairs, "g.x_score", 1, 5, 5, 1)
	expect(t, pairs, "g.x_z", -1, 1, 1, -1)
	expect(t, pairs, "g.x_minmax", 0, 1, 1, 0)
	expect(t, pairs, "rank.x_reciprocal", 1.0/3, 1, 1, 0.25)

	perQuery, err := Queries{
		Queries: ir.NewDocs([]ir.Doc{{ID: "q", Text: "see CITATION_SUPPRESSED and <FRAGMENT_SUPPRESSED>", Year: 1999}}),
		Ranking: &scores, Top: 4, Vectors: &ir.Vectors{Dim: 1, IDs: []string{"q"}, Starts: []int{0, 2}, Data: []float32{1, 2}},
	}.Run(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	for name, want := range map[string]float64{"query.markers": 2, "query.year": 1999, "scores.widest_gap_at": 2, "scores.gap2": 4, "scores.top4": 1, "scores.above_half": 2, "embedding.d0": 1.5} {
		expect(t, perQuery, name, want)
	}

	shuffled := ir.Features{Names: []string{"h.y"}, Blocks: []ir.Block{{Query: "q", Docs: []string{"d", "c", "b", "a"}, X: []float32{4, 3, 2, 1}}}}
	all, err := Join{Tables: []ir.Features{pairs, perQuery, shuffled}, Drop: []string{"rank", "g.x_z"}}.Run(t.Context())
	if err != nil || slices.Contains(all.Names, "rank.x_log") || slices.Contains(all.Names, "g.x_z") {
		t.Fatal(all.Names, err)
	}
	expect(t, all, "g.x_minmax", 0, 1, 1, 0)
	expect(t, all, "query.markers", 2, 2, 2, 2)
	expect(t, all, "h.y", 1, 2, 3, 4)

	centred, err := Join{Tables: []ir.Features{pairs, shuffled}, Centre: 2}.Run(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	expect(t, centred, "h.y", -0.5, 0.5, 1.5, 2.5)

	for want, n := range map[string]Join{
		"the groups are g, rank": {Tables: []ir.Features{pairs}, Drop: []string{"ranks"}},
		"used twice":             {Tables: []ir.Features{pairs, pairs}},
		"a table of pairs first": {Tables: []ir.Features{perQuery, pairs}},
	} {
		if _, err := n.Run(t.Context()); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}
