package engine_test

import (
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"colieeflow/engine"
	"colieeflow/engine/pipeline"
)

var update = flag.Bool("update", false, "rewrite the expected load errors")

// Each file in testdata/errors is a bad pipeline, beside the errors that it gives.
func TestLoadErrors(t *testing.T) {
	files, err := filepath.Glob("testdata/errors/*.yaml")
	for _, file := range must(t, files, err) {
		text, err := os.ReadFile(file)
		p := learningProject(t)
		write(t, p.path("p.yaml"), string(must(t, text, err)))
		if _, err = p.plan(); err == nil {
			t.Fatalf("%s loads", file)
		}
		got, golden := strings.ReplaceAll(err.Error(), p.dir+"/", "")+"\n", strings.TrimSuffix(file, "yaml")+"txt"
		if *update {
			write(t, golden, got)
		}
		if want, _ := os.ReadFile(golden); got != string(want) {
			t.Errorf("%s gives\n%swant\n%s", file, got, want)
		}
	}
}

const language = `
params: {name: 001234, folder: data, path: $folder/f.txt, list: [a, b]}
splits:
  one: {mark: "1"}
  two: {mark: $name}
nodes:
  a:     &base {use: test.mix, text: $split.mark}
  b:     {<<: *base, inputs: a@two}
  shell: {use: test.mix, text: "$name + $1"}
  file:  {use: test.mix, file: $path}
  all:   {use: test.mix, inputs: $list}
  inner: {use: test.mix, inputs: b@one}
output: [all, shell, file, inner@two]
default: {run: plain, split: one}
runs:
  plain:
  same: {all.keep: 100}
  other: {all.text: "!", all: {use: test.mix, inputs: a}, name: x}
`

func TestLanguage(t *testing.T) {
	for form, text := range map[string]string{"clean": language, "Windows": "\ufeff" + strings.ReplaceAll(language, "\n", "\r\n")} {
		p := newProject(t, text)
		write(t, p.path("data/f.txt"), "beside the pipeline")
		tr := p.run(t)
		for node, want := range map[string]string{"all": "10012341", "shell": "$name + $1", "file": "beside the pipeline", "inner@two": "0012341"} {
			if tr.text(node) != want {
				t.Errorf("%s: %s is %q, want %q", form, node, tr.text(node), want)
			}
		}
	}
}

func TestOverridesApplyInOrderAndSetPathsStartAtTheWorkingDirectory(t *testing.T) {
	p := newProject(t, strings.Replace(language, "run: plain", "run: other", 1))
	t.Chdir(t.TempDir())
	write(t, "here/f.txt", "in the working directory")
	p.sets = []string{"folder=here", "name=007", "a.inputs=[shell]", "shell.text=1e3"}
	tr := p.run(t)
	if got := tr.text("all") + "|" + tr.text("inner@two") + "|" + tr.text("file"); got != "1e31!|1e30071|in the working directory" {
		t.Fatalf("got %q", got)
	}
}

func TestEqualStepsOfDifferentRunsMerge(t *testing.T) {
	p := newProject(t, language)
	write(t, p.path("data/f.txt"), "")
	count := func(runs ...string) int {
		plan, err := p.plan(runs...)
		return len(must(t, plan, err).Steps)
	}
	// The run called other changes a@two, b, all and inner.
	if one, same, other := count("plain"), count("plain", "same"), count("plain", "other"); one != 7 || same != 7 || other != 11 {
		t.Fatalf("%d, %d and %d steps, want 7, 7 and 11", one, same, other)
	}
}

func TestAFilePastTheLimitIsRefused(t *testing.T) {
	_, err := newProject(t, strings.Repeat("#", pipeline.MaxBytes+1)).plan()
	wantError(t, err, "at most 16 MiB")
}

func FuzzPlan(f *testing.F) {
	files, _ := filepath.Glob("testdata/errors/*.yaml")
	for _, file := range files {
		text, _ := os.ReadFile(file)
		f.Add(string(text), "a.text=b", 0)
	}
	f.Add(language, "all={use: test.mix}", 2)
	f.Fuzz(func(t *testing.T, text, set string, folds int) {
		p := learningProject(t)
		write(t, p.path("p.yaml"), text)
		p.sets, p.request = []string{set}, engine.Request{Folds: folds & 2}
		if plan, err := p.plan(); (err == nil) == (plan == nil) || err != nil && err.Error() == "" {
			t.Fatalf("plan %v, error %v", plan, err)
		}
	})
}

func TestYAMLThatWouldFillMemoryIsRefused(t *testing.T) {
	var keys strings.Builder
	for i := range 2000 {
		fmt.Fprintf(&keys, "k%d: 1,", i)
	}
	merges := "params:\n  base: &b {" + keys.String() + "}\n  all: {<<: [" + strings.Repeat("*b,", 2001) + "]}"
	for text, want := range map[string]string{
		"params: {a: [" + strings.Repeat("a,", pipeline.MaxMarks) + "]}": "at most 2000000 of the marks",
		merges: "expands to more than",
	} {
		_, err := newProject(t, text).plan()
		wantError(t, err, want)
	}
}
