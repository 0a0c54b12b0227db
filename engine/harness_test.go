package engine_test

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"colieeflow/cache"
	"colieeflow/engine"
	"colieeflow/engine/pipeline"
)

// word is the value of most test nodes. Pad makes it large enough to be a file.
type word struct {
	Text string
	Pad  []float32 `cbor:"-"`
}

func (w *word) Bulk() []any              { return []any{&w.Pad} }
func (word) FileName(node string) string { return node }
func (w word) Export(out io.Writer) error {
	_, err := fmt.Fprintln(out, w.Text, len(w.Pad))
	return err
}

// mix joins its inputs, a file and a text, and keeps the last Keep bytes, so that
// some changes above it do not change its output.
type mix struct {
	Inputs []word      `in:"inputs,optional"`
	File   engine.Path `param:"file"`
	Text   string      `param:"text"`
	Keep   int         `param:"keep" min:"1"`
	Pad    int         `param:"pad"`
	Fail   bool        `param:"fail"`
	Mood   string      `param:"mood,nokey" enum:"calm,cross"`
}

func (n mix) Run(context.Context) (word, error) {
	if n.Fail {
		return word{}, errors.New("told to fail")
	}
	var text strings.Builder
	for _, in := range n.Inputs {
		text.WriteString(in.Text)
	}
	if n.File != "" {
		content, err := os.ReadFile(string(n.File))
		if err != nil {
			return word{}, err
		}
		text.Write(content)
	}
	all := text.String() + n.Text
	w := word{Text: all[max(0, len(all)-n.Keep):], Pad: make([]float32, n.Pad)}
	for i := range w.Pad {
		w.Pad[i] = float32(i)
	}
	return w, nil
}

var mixKind = engine.Define("test.mix", mix{Keep: 100, Mood: "calm"})

// hook runs a test's own function as a node.
type hook struct {
	Inputs []word      `in:"inputs,optional"`
	Text   string      `param:"text"`
	File   engine.Path `param:"file"`
	run    func(context.Context, hook) (word, error)
}

func (n hook) Run(ctx context.Context) (word, error) { return n.run(ctx, n) }

// A failer is a *testing.T or a *rapid.T.
type failer interface {
	Helper()
	Fatal(args ...any)
}

func must[T any](t failer, value T, err error) T {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
	return value
}

func write(t failer, path, text string) {
	t.Helper()
	if err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o777), os.WriteFile(path, []byte(text), 0o666)); err != nil {
		t.Fatal(err)
	}
}

// A project is a folder with a pipeline and a cache.
type project struct {
	dir     string
	kinds   []engine.Kind
	request engine.Request
	sets    []string
	cache   cache.Options
	options engine.Options
}

func newProject(t *testing.T, yaml string, kinds ...engine.Kind) *project {
	p := &project{dir: t.TempDir(), kinds: append(kinds, mixKind)}
	write(t, p.path("p.yaml"), yaml)
	return p
}

func (p *project) path(name string) string { return filepath.Join(p.dir, name) }

func (p *project) plan(runs ...string) (*engine.Plan, error) {
	file, err := pipeline.Load(p.path("p.yaml"), "")
	if err != nil {
		return nil, err
	}
	var ds pipeline.Diagnostics
	req := p.request
	if len(runs) == 0 {
		runs = []string{""}
	}
	for _, run := range runs {
		req.Variants = append(req.Variants, file.Run(run, &ds).With(pipeline.ParseSets(p.sets, &ds)...))
	}
	if err := ds.Err(); err != nil {
		return nil, err
	}
	return engine.NewPlan(file, p.kinds, req)
}

// A trace is what a run did.
type trace struct {
	// values holds each finished target, and ran the names of the steps that ran, sorted.
	values map[string]any
	ran    []string
	// seconds holds the time of each step that ran.
	seconds map[string]float64
	err     error
}

func (tr trace) text(node string) string {
	w, _ := tr.values[node].(word)
	return w.Text
}

func (p *project) try(ctx context.Context) (tr trace) {
	plan, err := p.plan()
	if err != nil {
		return trace{err: err}
	}
	store, err := cache.Open(ctx, p.path("cache"), p.cache)
	if err != nil {
		return trace{err: err}
	}
	defer func() { tr.err = errors.Join(tr.err, store.Close()) }()
	result, err := plan.Run(ctx, store, p.options)
	if err != nil {
		return trace{err: err}
	}
	tr.values, tr.seconds = map[string]any{}, map[string]float64{}
	for _, target := range plan.Variants[0].Targets() {
		if result.Outcome(target.Step).Done() {
			tr.values[target.Node], err = result.Value(target.Step)
			tr.err = errors.Join(tr.err, err)
		}
	}
	for _, s := range plan.Steps {
		if o := result.Outcome(s); o.Done() && !o.Cached {
			tr.ran, tr.seconds[s.Name()] = append(tr.ran, s.Name()), o.Seconds
		}
	}
	slices.Sort(tr.ran)
	tr.err = errors.Join(append(result.Errors(), tr.err)...)
	return tr
}

func (p *project) run(t failer) trace {
	t.Helper()
	tr := p.try(context.Background())
	return must(t, tr, tr.err)
}
