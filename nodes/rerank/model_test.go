package rerank

import (
	"reflect"
	"strings"
	"testing"

	"colieeflow/nodes/ir"
	"colieeflow/nodes/model/modeltest"
)

var (
	leaseQuery = ir.NewDocs([]ir.Doc{{ID: "q", Text: "notice ends a lease"}, {ID: "q", Text: "minor sells land"}})
	leaseDocs  = ir.NewDocs([]ir.Doc{
		{ID: "a", Text: "costs follow"}, {ID: "a", Text: "a lease of ships"},
		{ID: "b", Text: "appeal dismissed"}, {ID: "b", Text: "minor sells land"},
		{ID: "c", Text: "notice of appeal"},
	})
	leaseRanking = ir.Ranking{Lists: []ir.List{{Query: "q", Hits: []ir.Hit{{ID: "a", Score: 3}, {ID: "b", Score: 2}, {ID: "c", Score: 1}}}}}
)

func TestModelScoresTheBestPairOfPieces(t *testing.T) {
	want := []ir.Hit{
		{ID: "b", Score: modeltest.Overlap("minor sells land", "minor sells land")},
		{ID: "a", Score: modeltest.Overlap("notice ends a lease", "a lease of ships")},
	}
	for pairs, calls := range map[int]int64{0: 8, 1: 2} {
		fake := &modeltest.Fake{}
		n := Model{Ranking: leaseRanking, Queries: leaseQuery, Docs: leaseDocs, Model: fake.Role(t), Depth: 2, Pairs: pairs}
		got, err := n.Run(modeltest.Context(t))
		if err != nil || !reflect.DeepEqual(got.Lists[0].Hits, want) || fake.Items.Load() != calls {
			t.Errorf("pairs %d: got %v, %v in %d calls; want %v in %d", pairs, got, err, fake.Items.Load(), want, calls)
		}
	}
	if leaseRanking.Lists[0].Hits[0] != (ir.Hit{ID: "a", Score: 3}) {
		t.Error("the input was changed")
	}
}

func TestModelPaysOnlyForAGreaterDepth(t *testing.T) {
	ctx, fake := modeltest.Context(t), &modeltest.Fake{}
	n := Model{Ranking: leaseRanking, Queries: leaseQuery, Docs: leaseDocs, Model: fake.Role(t), Pairs: 1}
	for n.Depth = 1; n.Depth <= 3; n.Depth++ {
		if _, err := n.Run(ctx); err != nil || fake.Items.Load() != int64(n.Depth) {
			t.Errorf("depth %d: %d calls in all, %v", n.Depth, fake.Items.Load(), err)
		}
	}
	n.Docs = leaseQuery
	if _, err := n.Run(ctx); err == nil || !strings.Contains(err.Error(), "document a for query q") {
		t.Errorf("got %v, want the missing document", err)
	}
}

func TestQRHeadPutsTheBestCandidateLast(t *testing.T) {
	role, requests := modeltest.Canned(t, `{"results": [{"scores": [[0.5, -0.25, 0.125]]}]}`)
	n := QRHead{Ranking: leaseRanking.Join(ir.Ranking{Lists: []ir.List{{Query: "r"}}}), Docs: leaseDocs, NamedHeads: "13-18, 8-11"}
	n.Queries, n.Model = ir.NewDocs([]ir.Doc{{ID: "q", Text: "Q"}, {ID: "r", Text: "R"}}), role
	got, err := n.Run(modeltest.Context(t))
	want := []ir.Hit{{ID: "c", Score: 0.5}, {ID: "a", Score: 0.125}, {ID: "b", Score: -0.25}}
	if err != nil || len(got.Lists) != 2 || !reflect.DeepEqual(got.Lists[0].Hits, want) {
		t.Fatalf("got %v, %v; want %v", got, err, want)
	}
	for _, part := range []string{`"heads":[[13,18],[8,11]]`, `"documents":["notice of appeal","appeal dismissed\nminor sells land","costs follow\n`} {
		if sent := requests(); len(sent) != 1 || !strings.Contains(sent[0], part) {
			t.Errorf("sent %v, want one request with %s", sent, part)
		}
	}
}

func TestQRHeadNeedsTheModelsOwnHeads(t *testing.T) {
	role, requests := modeltest.Canned(t, `{"results": [{"scores": [[1, 2, 3]]}]}`)
	n := QRHead{Ranking: leaseRanking, Queries: leaseQuery, Docs: leaseDocs, Model: role}
	for want, heads := range map[string]*ir.Heads{"no heads are published": nil, "another model": {Model: "other", Items: []ir.Head{{}}}} {
		n.Heads = heads
		if _, err := n.Run(modeltest.Context(t)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
	n.Heads, role.Name = nil, "Qwen/Qwen2.5-7B-Instruct"
	if _, err := n.Run(modeltest.Context(t)); err != nil || !strings.Contains(requests()[0], `[19,17],[20,21]]`) {
		t.Errorf("got %v after %v, want the published heads", err, requests())
	}
	for _, bad := range []string{"13", "13-x", "1--2", "1-2 1-2"} {
		if (QRHead{NamedHeads: bad}).Check() == nil {
			t.Errorf("named_heads %q passed", bad)
		}
	}
}
