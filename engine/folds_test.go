package engine_test

import (
	"context"
	"fmt"
	"io"
	"maps"
	"os"
	"slices"
	"strings"
	"testing"

	"colieeflow/engine"
)

// table has a text for each query.
type table struct{ Rows map[string]string }

func (v table) Keep(keep func(string) bool) table {
	rows := maps.Clone(v.Rows)
	maps.DeleteFunc(rows, func(id, _ string) bool { return !keep(id) })
	return table{rows}
}

func (v table) Join(other table) table {
	rows := maps.Clone(v.Rows)
	maps.Copy(rows, other.Rows)
	return table{rows}
}

func (v table) Groups() map[string]string { return v.Rows }
func (table) FileName(node string) string { return node }
func (table) Export(io.Writer) error      { return nil }
func (v table) ids() string               { return strings.Join(slices.Sorted(maps.Keys(v.Rows)), "") }

// readTable reads words such as "a=x".
type readTable struct {
	File engine.Path `param:"file"`
	Gold engine.Path `param:"gold,labels"`
}

func (n readTable) Run(context.Context) (table, error) {
	text, err := os.ReadFile(string(n.File + n.Gold))
	rows := map[string]string{}
	for entry := range strings.FieldsSeq(string(text)) {
		id, value, _ := strings.Cut(entry, "=")
		rows[id] = value
	}
	return table{rows}, err
}

// memorise is a model that knows which queries it was trained on.
type memorise struct {
	Features table `in:"features"`
	Labels   table `in:"labels"`
}

func (n memorise) Run(context.Context) (word, error) {
	if n.Features.ids() != n.Labels.ids() {
		return word{}, fmt.Errorf("features of %s with labels of %s", n.Features.ids(), n.Labels.ids())
	}
	return word{Text: n.Labels.ids()}, nil
}

// confess predicts, for each query, the queries that its model saw.
type confess struct {
	Model    word   `in:"model"`
	Features table  `in:"features"`
	Held     *table `in:"held,fold"`
}

func (n confess) Run(context.Context) (table, error) {
	if n.Held != nil && n.Held.ids() != n.Features.ids() {
		return table{}, fmt.Errorf("the fold's labels are of %s, its queries %s", n.Held.ids(), n.Features.ids())
	}
	rows := map[string]string{}
	for id := range n.Features.Rows {
		rows[id] = n.Model.Text
	}
	return table{rows}, nil
}

type tally struct {
	Predicted table `in:"predicted"`
	Labels    table `in:"labels"`
}

func (tally) MetricNames() []string { return []string{"tally"} }
func (n tally) Run(context.Context) (word, error) {
	return word{Text: n.Predicted.ids() + "/" + n.Labels.ids()}, nil
}

func learningProject(t *testing.T) *project {
	p := newProject(t, `
params: {test_labels: test.gold}
splits:
  train: {queries: train.txt, labels: train.txt}
  test:  {queries: test.txt, labels: $test_labels}
nodes:
  queries: {use: test.table, file: $split.queries}
  labels:  {use: test.table, gold: $split.labels}
  model:   {use: test.memorise, features: queries@train, labels: labels@train}
  answer:  {use: test.confess, model: model, features: queries, held: labels}
  scores:  {use: test.tally, predicted: answer, labels: labels}
output: answer
report: scores
default: {split: test}`,
		engine.Define("test.table", readTable{}), engine.Define("test.memorise", memorise{}),
		engine.Define("test.confess", confess{}), engine.Define("test.tally", tally{}))
	write(t, p.path("train.txt"), "a=1 b=2 c=1 d=3 e=4 f=1 g=5")
	write(t, p.path("test.txt"), "x=1 y=2")
	write(t, p.path("test.gold"), "x=1 y=2")
	return p
}

func TestFoldsNeverShowAQueryItsLabelOrARelatedOne(t *testing.T) {
	p := learningProject(t)
	p.request.Folds = 3
	tr := p.run(t)
	if tr.text("scores") != "abcdefg/abcdefg" {
		t.Fatalf("the metrics saw %s", tr.text("scores"))
	}
	rows := tr.values["answer"].(table).Rows
	for id, saw := range rows {
		if strings.Contains(saw, id) || len(saw) < 4 {
			t.Errorf("the model for %s was trained on %s", id, saw)
		}
	}
	if rows["a"] != "bdeg" || rows["c"] != "bdeg" || rows["f"] != "bdeg" {
		t.Errorf("a, c and f have one text and should be a fold of their own: %v", rows)
	}
	p.request.Folds = 6
	wantError(t, p.try(t.Context()).err, "only 5 unrelated groups")
}

func TestLimitCutsTheEvaluatedQueriesAlone(t *testing.T) {
	p := learningProject(t)
	p.request.Limit = 1
	tr := p.run(t)
	if got := fmt.Sprint(tr.values["answer"], tr.text("scores")); got != "{map[x:abcdefg]}x/x" {
		t.Fatalf("got %s", got)
	}
	p.request.Folds = 3
	if got := fmt.Sprint(p.run(t).values["answer"]); got != "{map[a:bdeg]}" {
		t.Fatalf("with folds, got %s", got)
	}
}

func TestLabelsOfTheEvaluatedSplitCannotFeedAnOutput(t *testing.T) {
	for _, c := range []struct {
		request   engine.Request
		set, want string
	}{
		{engine.Request{Split: "train"}, "", "(labels@train -> model -> answer); score the training split with --folds"},
		{engine.Request{}, "model.labels=labels", "(labels -> model -> answer)"},
		{engine.Request{}, "model.labels=labels@test", "(labels@test -> model -> answer)"},
		{engine.Request{Folds: 2}, "model.labels=labels", "(labels -> model -> answer)"},
		{engine.Request{}, "queries.file=test.gold", "(queries@train -> model -> answer)"},
		{engine.Request{}, "test_labels=train.txt", "(labels@train -> model -> answer)"},
	} {
		p := learningProject(t)
		t.Chdir(p.dir)
		p.request, p.sets = c.request, strings.Fields(c.set)
		_, err := p.plan()
		wantError(t, err, c.want)
	}
}

func TestReportsAreSkippedWithoutLabels(t *testing.T) {
	for _, set := range []string{"test_labels=absent", "test_labels="} {
		p := learningProject(t)
		p.sets = []string{set}
		plan, err := p.plan()
		if must(t, plan, err); len(plan.Variants[0].Reports) != 0 || !strings.HasPrefix(plan.Notices[0], "scores is skipped") {
			t.Fatalf("%s: reports %v, notices %v", set, plan.Variants[0].Reports, plan.Notices)
		}
		wantRan(t, p.run(t), "answer@test", "labels@train", "model@test", "queries@test", "queries@train")
	}
}

func TestWithoutSplitsAReportCannotScoreWhatSawItsLabels(t *testing.T) {
	p := learningProject(t)
	write(t, p.path("p.yaml"), `
nodes:
  queries: {use: test.table, file: train.txt}
  known:   {use: test.table, gold: train.txt}
  labels:  {use: test.table, gold: test.gold}
  model:   {use: test.memorise, features: queries, labels: known}
  answer:  {use: test.confess, model: model, features: queries, held: labels}
  scores:  {use: test.tally, predicted: answer, labels: labels}
output: answer
report: scores`)
	p.run(t)
	t.Chdir(p.dir)
	for set, path := range map[string]string{"model.labels=labels": "(labels -> model -> answer)", "known.gold=test.gold": "(known -> model -> answer)"} {
		p.sets = []string{set}
		_, err := p.plan()
		wantError(t, err, path)
	}
}
