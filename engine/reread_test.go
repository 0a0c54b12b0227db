package engine_test

import (
	"context"
	"os"
	"sync/atomic"
	"testing"

	"colieeflow/engine"
)

// bigFile is a Rereader whose output would be a file of its own in the cache.
type bigFile struct {
	File engine.Path `param:"file"`
	// before is called at the start of each read.
	before func()
}

func (bigFile) OutputSize() int64 { return 4 << 16 }

func (n bigFile) Run(context.Context) (word, error) {
	n.before()
	content, err := os.ReadFile(string(n.File))
	return word{Text: string(content), Pad: make([]float32, 1<<16)}, err
}

func rereadProject(t *testing.T, before func()) *project {
	p := newProject(t, "nodes: {a: {use: test.big, file: f}, b: {use: test.mix, inputs: [a]}, c: {use: test.mix, inputs: [a], text: c}}\noutput: [b, c]",
		engine.Define("test.big", bigFile{before: before}))
	write(t, p.path("f"), "old")
	return p
}

func TestARereaderIsReadOnlyWhenNeededAndNeverCopied(t *testing.T) {
	var reads atomic.Int64
	p := rereadProject(t, func() { reads.Add(1) })
	want := func(wantReads int64, b string, ran ...string) {
		t.Helper()
		tr := p.run(t)
		wantRan(t, tr, ran...)
		if got := reads.Swap(0); got != wantReads || tr.text("b") != b {
			t.Fatalf("got %q after %d reads, want %q after %d", tr.text("b"), got, b, wantReads)
		}
	}
	want(1, "old", "a", "b", "c")
	want(0, "old")
	p.sets = []string{"b.text=1", "c.text=2"}
	want(1, "old1", "b", "c")
	write(t, p.path("f"), "new")
	want(1, "new1", "a", "b", "c")
	if copies, _ := os.ReadDir(p.path("cache/values")); len(copies) > 0 {
		t.Fatalf("the cache holds %v", copies)
	}
}

func TestAFileThatChangesBeforeItIsRereadIsRefused(t *testing.T) {
	var change atomic.Bool
	var p *project
	p = rereadProject(t, func() {
		if change.Load() {
			write(t, p.path("f"), "new")
		}
	})
	p.run(t)
	change.Store(true)
	p.sets = []string{"b.text=1"}
	wantError(t, p.try(t.Context()).err, "b: a: a file that the step depends on changed")

	change.Store(false)
	write(t, p.path("f"), "old")
	if got := p.run(t).text("b"); got != "old1" {
		t.Fatalf("got %q: the changed file's value was stored", got)
	}
}
