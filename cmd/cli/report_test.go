package cli

import (
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
)

// render opens a page in headless Chromium, and returns its DOM without the embedded data.
func render(t *testing.T, path, query string) string {
	t.Helper()
	browser, err := exec.LookPath("chromium")
	if err != nil {
		t.Skip("chromium is not on PATH")
	}
	args := []string{"--headless", "--disable-gpu", "--disable-quic", "--no-first-run", "--disable-background-networking",
		"--disable-component-update", "--disable-sync", "--user-data-dir=" + t.TempDir(), "--dump-dom"}
	if os.Geteuid() == 0 {
		args = append(args, "--no-sandbox")
	}
	dom, err := exec.CommandContext(t.Context(), browser, append(args, "file://"+path+query)...).Output()
	if err != nil {
		t.Fatal(err)
	}
	page, _, _ := strings.Cut(string(dom), `<script id="data"`)
	return page
}

func writeReport(t *testing.T, args ...string) string {
	t.Helper()
	dir := t.TempDir()
	out, err := exec.Command("colieeflow", append([]string{"report", "--json", "--cache", filepath.Join(dir, "cache"), "--out", dir}, args...)...).Output()
	var result struct{ Report string }
	if err != nil || json.Unmarshal(out, &result) != nil {
		t.Fatalf("%v: %s", err, out)
	}
	return result.Report
}

func wantIn(t *testing.T, page string, texts ...string) {
	t.Helper()
	for _, text := range texts {
		if !strings.Contains(page, text) {
			t.Errorf("the page lacks %q", text)
		}
	}
}

func TestReportKeepsTextAsTextAndFindsQueries(t *testing.T) {
	t.Parallel()
	const attack = `</script><script>document.title="broken"</script><img src=x onerror="document.title='broken'">`
	dir := t.TempDir()
	var queries, qrels strings.Builder
	fmt.Fprintf(&queries, "=1+1\tlease %s\n", attack)
	// One gold document for each fate: filtered, not shortlisted, ranked low, cut, returned.
	qrels.WriteString("=1+1 0 late 1\n=1+1 0 absent 1\n=1+1 0 second 1\n=1+1 0 first 1\nq7 0 second 1\n")
	for i := range 2000 {
		fmt.Fprintf(&queries, "q%d\tlease word%dx 1995\n", i, i)
	}
	for name, text := range map[string]string{
		"queries.tsv": strings.Replace(queries.String(), "lease", "lease 1995", 1), "qrels.txt": qrels.String(),
		"docs.tsv": "first\tlease lease lease " + attack + "\nsecond\tlease " + strings.Repeat("filler ", 60) + "\nabsent\tgoods\nlate\tlease 2005\n",
		"p.yaml": `
nodes:
  queries: {use: load.docs, file: queries.tsv}
  docs:    {use: load.docs, file: docs.tsv}
  labels:  {use: load.qrels, file: qrels.txt}
  all:     {use: filter.all, queries: queries, docs: docs}
  pool:    {use: filter.year, pool: all, queries: queries, docs: docs}
  bm25:    {use: retrieve.bm25, queries: queries, docs: docs, pool: pool, k: 2}
  answer:  {use: cutoff.top, ranking: bm25, k: 1}
  run:     {use: write.trec, ranking: answer}
  scores:  {use: eval.selection, selected: answer, labels: labels}
output: run
report: scores
grids: {ablation: {each: {"<i>two</i>": {answer.k: 2}}}}`,
	} {
		if err := os.WriteFile(filepath.Join(dir, name), []byte(text), 0o666); err != nil {
			t.Fatal(err)
		}
	}
	path := writeReport(t, filepath.Join(dir, "p.yaml"))
	page := render(t, path, "")
	wantIn(t, page, "<title>p.yaml: colieeflow report</title>", "2001 of 2001", "<h3>=1+1</h3>", "&lt;/script&gt;&lt;script&gt;", "&lt;i&gt;two",
		"returned, gold", "gold, lost to the cutoff", "gold, lost to the shortlist", "gold, lost to the filter", "<polyline", "retrieve.bm25")
	if strings.Count(page, "1 (20.0%)") != 5 || strings.Contains(page, "<img") {
		t.Error("the funnel should have one document in each row, and no text should become an element")
	}
	wantIn(t, render(t, path, "?q=WORD7X"), "1 of 2001", "<h3>q7</h3>", "gold, lost to the ranking")
}

func TestReportDrawsArgumentGraphs(t *testing.T) {
	t.Parallel()
	wantIn(t, render(t, writeReport(t, "../../pipelines/pilot.yaml", "--grid", "", "--folds", "2"), ""), `<div class="drawing scroll"><svg`, "Plaintiff", "train, 2 folds")
}
