package learn

import (
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"

	"colieeflow/engine"
	"colieeflow/nodes/internal/qrhead"
	"colieeflow/nodes/ir"
	"colieeflow/nodes/model"
	"colieeflow/nodes/model/modeltest"
)

func TestTriplesPassOverNegativesNearAPositive(t *testing.T) {
	n := Triples{Negatives: 2, Margin: 0.05}
	list := ir.List{Query: "q"}
	for i, score := range []float64{10, 9, 8.4, 8, 7.6, 5, 4, 3, 0} {
		id := string(rune('a' + i))
		list.Hits = append(list.Hits, ir.Hit{ID: id, Score: score})
		n.Docs.Items = append(n.Docs.Items, ir.Doc{ID: id, Text: "costs"}, ir.Doc{ID: id, Text: "lease " + id})
	}
	n.Docs.Items = append(n.Docs.Items, ir.Doc{ID: "z", Text: "land"})
	n.Queries = ir.NewDocs([]ir.Doc{{ID: "q", Text: "land"}, {ID: "q", Text: "lease"}, {ID: "unlabelled"}})
	n.Ranking = ir.Ranking{Lists: []ir.List{list, {Query: "unlabelled", Hits: list.Hits}}}
	n.Labels = ir.Labels{Queries: []ir.Gold{{Query: "q", Docs: []string{"d", "missing", "z"}}}}
	got, err := n.Run(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	var shown strings.Builder
	if _ = got.Show(&shown); shown.String() != "2 triples\nq  +d  -a -f\nq  +z  -b -g\n" {
		t.Errorf("got %s", &shown)
	}
	if first := got.Items[0]; first.Query.Text != "lease" || first.Positive.Text != "lease d" || first.Negatives[1].Text != "lease f" {
		t.Errorf("the pieces are not the closest: %v", first)
	}
}

// outcomes has two queries for each request, and prefers the text that grants it.
func outcomes() (triples ir.Triples) {
	for _, request := range []string{"appeal", "motion", "petition", "claim", "stay", "injunction"} {
		for _, ask := range []string{"What of the ", "How ended the "} {
			triples.Items = append(triples.Items, ir.Triple{
				Query:     ir.Doc{Text: ask + request, Group: request},
				Positive:  ir.Doc{Text: "The " + request + " is granted."},
				Negatives: []ir.Doc{{Text: "The " + request + " is denied."}},
			})
		}
	}
	return triples
}

func TestLoRAHoldsOutWholeGroups(t *testing.T) {
	for share, want := range map[float64]int{0: 0, 0.01: 4, 0.5: 12, 0.9: 20} {
		data := FitLoRA{Triples: outcomes(), HeldOut: share}.data()
		if len(data.HeldOut) != want || len(data.Train) != 24-want || len(data.Texts) != 24 {
			t.Errorf("held_out %v: %d pairs held out and %d trained on", share, len(data.HeldOut), len(data.Train))
		}
		for _, held := range data.HeldOut {
			if slices.ContainsFunc(data.Train, func(p [3]int) bool { return p[1] == held[1] }) {
				t.Errorf("held_out %v: %q is on both sides", share, data.Texts[held[1]])
			}
		}
	}
}

func TestLoRALeavesAServedModelAsItIs(t *testing.T) {
	n := fitLoRADefaults
	n.Model, n.Triples = new(modeltest.Fake).Role(t), outcomes()
	ctx, notes := engine.CollectNotes(modeltest.Context(t))
	weights, err := n.Run(ctx)
	if err != nil || !strings.Contains(strings.Join(notes(), ""), "nothing was fine-tuned") {
		t.Fatalf("got %v, %q", err, notes())
	}
	scores, err := n.Model.Score(ctx, []model.Pair{{Query: "a", Document: "a"}}, model.ScoreOptions{Weights: &weights})
	if err != nil || scores[0] < 0.99 {
		t.Errorf("got the scores %v, %v", scores, err)
	}
	if _, err := (MergeLoRA{Weights: weights, Model: n.Model}).Run(ctx); err == nil || !strings.Contains(err.Error(), "nothing to merge") {
		t.Errorf("merging gives %v", err)
	}
}

func TestLoRAOnARealModel(t *testing.T) {
	n := fitLoRADefaults
	n.Model, n.Triples, n.LearningRate, n.Batch = modeltest.Local(t, "cross-encoder/ms-marco-MiniLM-L6-v2"), outcomes(), 1e-3, 4
	ctx, notes := engine.CollectNotes(modeltest.Context(t))
	weights, err := n.Run(ctx)
	if err != nil || !strings.Contains(strings.Join(notes(), ""), "held-out pairs fell") {
		t.Fatalf("got %v, %q", err, notes())
	}
	merged, err := MergeLoRA{Weights: weights, Model: n.Model}.Run(ctx)
	if err != nil {
		t.Fatal(err)
	}
	exported := modeltest.Local(t, t.TempDir())
	if err := merged.ExportFolder(ctx, exported.Name); err != nil {
		t.Fatal(err)
	}
	denied := func(role *model.Role, w *model.Weights) float64 {
		scores, err := role.Score(ctx, []model.Pair{{Query: "What of the review", Document: "The review is denied."}}, model.ScoreOptions{Weights: w})
		if err != nil {
			t.Fatal(err)
		}
		return scores[0]
	}
	before, after, fromFolder := denied(n.Model, nil), denied(n.Model, &weights), denied(exported, nil)
	if after > before-0.1 || math.Abs(after-fromFolder) > 1e-4 {
		t.Errorf("an irrelevant pair scores %v before, %v after and %v in the merged model", before, after, fromFolder)
	}
}

func TestFitHeadsKeepsThoseThatFindTheGold(t *testing.T) {
	n := fitHeadsDefaults
	n.Count = 2
	n.Queries, n.Docs = ir.NewDocs([]ir.Doc{{ID: "q"}, {ID: "r"}}), ir.NewDocs([]ir.Doc{{ID: "a"}, {ID: "b"}, {ID: "c"}})
	hits := []ir.Hit{{ID: "a"}, {ID: "b"}, {ID: "c"}}
	n.Ranking = ir.Ranking{Lists: []ir.List{{Query: "q", Hits: hits}, {Query: "r", Hits: hits}}}
	n.Labels = ir.Labels{Queries: []ir.Gold{{Query: "q", Docs: []string{"b"}}, {Query: "r", Docs: []string{"elsewhere"}}}}
	var rows []string
	for _, attention := range []map[string]float64{{"a": 9, "b": 5, "c": 8}, {"b": 1}, {"a": 3, "b": 2}} {
		shown := n.examples()[0].Hits
		rows = append(rows, fmt.Sprintf("[%v, %v, %v]", attention[shown[2].ID], attention[shown[1].ID], attention[shown[0].ID]))
	}
	role, requests := modeltest.Canned(t, `{"results": [{"heads": [{"head": 0}, {"head": 1}, {"head": 2}], "scores": [`+strings.Join(rows, ",")+`]}]}`)
	n.Settings = qrhead.Settings{Model: role}
	ctx := modeltest.Context(t)
	for by, want := range map[string][]ir.Head{
		"ndcg":      {{Head: 1, Merit: 1}, {Head: 2, Merit: 1 / math.Log2(3)}},
		"attention": {{Head: 0, Merit: 5}, {Head: 2, Merit: 2}},
	} {
		n.By = by
		if got, err := n.Run(ctx); err != nil || !slices.Equal(got.Items, want) {
			t.Errorf("by %s: got %v, %v; want %v", by, got, err, want)
		}
	}
	if len(requests()) != 1 {
		t.Errorf("%d requests, want one for the one useful list", len(requests()))
	}
}
