package cli

import (
	"archive/zip"
	"bytes"
	"encoding/json"
	"errors"
	"flag"
	"fmt"
	"maps"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"colieeflow/cache"
	"colieeflow/nodes/model/modeltest"
)

var freeze = flag.Bool("freeze", false, "write the sample cache of a new format")

// The archives in testdata/caches are projects as a user left them, one for each
// cache format: files, cache and outputs. They are never written again.
var sampleProject = map[string]string{
	"p.yaml": `
nodes:
  docs:    {use: load.docs, file: docs.tsv}
  queries: {use: load.docs, file: queries.tsv}
  stored:  {use: embed.model, docs: docs, model: m}
  asked:   {use: embed.model, docs: queries, model: m, side: query}
  dense:   {use: retrieve.maxsim, queries: asked, docs: stored, k: 2}
  scored:  {use: rerank.model, ranking: dense, queries: queries, docs: docs, model: m}
  prompts: {use: llm.prompt, each: pair, ranking: scored, queries: queries, docs: docs, template: prompt.txt}
  replies: {use: llm.ask, prompts: prompts, model: m, samples: 2}
output: [stored, scored, replies]
`,
	"models.yaml": `m: {backend: openai, name: sample, revision: "1", query_prefix: "query: ", probe: false, url: "set by the test"}`,
	"docs.tsv":    "d1\ta lease ends on notice\nd2\ta sale passes title\nd3\t賃貸借は終了する\n",
	"queries.tsv": "q1\twhen a lease ends\nq2\ttitle in a sale\n",
	"prompt.txt":  "Does {{range .Docs}}{{.Text}}{{end}} settle {{.Query}}?\n",
}

func runSample(t *testing.T, dir, url, out string) (sent int) {
	t.Helper()
	cmd := exec.Command("colieeflow", "run", "p.yaml", "--models", "models.yaml", "--set", "models.m.url="+url, "--cache", "cache", "--out", out, "--json")
	cmd.Dir = dir
	text, err := cmd.Output()
	var result struct {
		Calls struct{ Sent int } `json:"model_calls"`
	}
	if err := errors.Join(err, json.Unmarshal(text, &result)); err != nil {
		t.Fatalf("%v\n%s", err, text)
	}
	return result.Calls.Sent
}

func freezeSample(t *testing.T, path string) {
	dir := t.TempDir()
	for name, text := range sampleProject {
		if err := os.WriteFile(filepath.Join(dir, name), []byte(text), 0o666); err != nil {
			t.Fatal(err)
		}
	}
	fake := modeltest.Fake{Chat: func(r modeltest.Request) string { return fmt.Sprintf("Seed %d. Answer: Yes", r.Seed) }}
	runSample(t, dir, fake.Serve(t), "then")
	var packed bytes.Buffer
	archive := zip.NewWriter(&packed)
	if err := errors.Join(archive.AddFS(os.DirFS(dir)), archive.Close(), os.WriteFile(path, packed.Bytes(), 0o666)); err != nil {
		t.Fatal(err)
	}
}

func TestEveryFormatsAnswersAreStillRead(t *testing.T) {
	t.Parallel()
	retired := httptest.NewServer(http.NotFoundHandler())
	defer retired.Close()
	for format := 1; format <= cache.Format; format++ {
		path := fmt.Sprintf("testdata/caches/format%d.zip", format)
		if _, err := os.Stat(path); err != nil && *freeze && format == cache.Format {
			freezeSample(t, path)
		}
		archive, err := zip.OpenReader(path)
		if err != nil {
			t.Fatalf("%v; a new format needs `go test ./cmd/cli -run Formats -freeze`", err)
		}
		dir := t.TempDir()
		if err := errors.Join(os.CopyFS(dir, archive), archive.Close()); err != nil {
			t.Fatal(err)
		}
		sent := runSample(t, dir, retired.URL+"/v1", "now")
		if then, now := written(t, filepath.Join(dir, "then")), written(t, filepath.Join(dir, "now")); sent != 0 || len(then) != 3 || !maps.Equal(now, then) {
			t.Errorf("format %d: %d calls were sent, and the outputs were\n%v\nand are\n%v", format, sent, then, now)
		}
		if out, err := exec.Command("colieeflow", "cache", "check", "--cache", filepath.Join(dir, "cache")).CombinedOutput(); err != nil {
			t.Errorf("format %d: %s", format, out)
		}
	}
}
