package engine_test

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"colieeflow/cache"
	"colieeflow/engine"
)

func hookKind(run func(context.Context, hook) (word, error)) engine.Kind {
	return engine.Define("test.hook", hook{run: run})
}

func wantRan(t *testing.T, tr trace, want ...string) {
	t.Helper()
	if !slices.Equal(tr.ran, want) {
		t.Fatalf("ran %v, want %v (error: %v)", tr.ran, want, tr.err)
	}
}

func wantError(t *testing.T, err error, text string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), text) {
		t.Fatalf("the error is %v, want one with %q", err, text)
	}
}

func TestFailureStopsOnlyWhatDependsOnIt(t *testing.T) {
	p := newProject(t, `
nodes:
  bad:   {use: test.mix, fail: true}
  wild:  {use: test.hook}
  below: {use: test.mix, inputs: [bad, good]}
  good:  {use: test.mix, text: g}
  apart: {use: test.mix, inputs: good, text: a}
output: [below, apart, wild]`, hookKind(func(context.Context, hook) (word, error) { panic("oops") }))
	tr := p.try(t.Context())
	wantError(t, tr.err, "bad: told to fail")
	wantError(t, tr.err, "wild: panic in test.hook: oops")
	wantRan(t, tr, "apart", "good")

	p.sets, p.request.Outputs = []string{"bad.fail=false"}, []string{"below", "apart"}
	wantRan(t, p.run(t), "bad", "below")
}

func TestCancelledWorkIsNotStored(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	p := newProject(t, `
nodes:
  first:  {use: test.mix, text: a}
  second: {use: test.hook, inputs: first}
  third:  {use: test.mix, inputs: second}
output: third`, hookKind(func(ctx context.Context, _ hook) (word, error) {
		cancel()
		select {
		case <-ctx.Done():
			return word{Text: "half"}, nil
		default:
			return word{Text: "whole"}, nil
		}
	}))
	wantRan(t, p.try(ctx), "first")
	tr := p.run(t)
	if wantRan(t, tr, "second", "third"); tr.text("third") != "whole" {
		t.Fatalf("got %q", tr.text("third"))
	}
}

// A gauge finds the most hooks that were running at once.
type gauge struct{ now, most, total atomic.Int32 }

func (g *gauge) kind(wait func(context.Context)) engine.Kind {
	return hookKind(func(ctx context.Context, n hook) (word, error) {
		g.total.Add(1)
		now := g.now.Add(1)
		defer g.now.Add(-1)
		for most := g.most.Load(); now > most && !g.most.CompareAndSwap(most, now); {
			most = g.most.Load()
		}
		wait(ctx)
		return word{Text: n.Text}, nil
	})
}

// meet returns a wait that ends once n hooks have run at once, and a little later.
func (g *gauge) meet(n int32) func(context.Context) {
	return func(context.Context) {
		for end := time.Now().Add(10 * time.Second); g.most.Load() < n && time.Now().Before(end); {
			time.Sleep(time.Millisecond)
		}
		time.Sleep(10 * time.Millisecond)
	}
}

func fan(width int) string {
	text, names := "nodes:\n  big: {use: test.mix, pad: 25000}\n", []string{}
	for i := range width {
		names = append(names, fmt.Sprint("n", i))
		text += fmt.Sprintf("  n%d: {use: test.hook, inputs: big, text: t%[1]d}\n", i)
	}
	return text + "output: [" + strings.Join(names, ", ") + "]"
}

func TestJobsAndMemoryBoundWhatRunsAtOnce(t *testing.T) {
	for _, c := range []struct {
		options engine.Options
		want    int32
	}{
		{engine.Options{Jobs: 1}, 1},
		{engine.Options{Jobs: 4}, 4},
		{engine.Options{Jobs: 4, Memory: 700_000}, 2}, // each hook is taken to need 300 KB
		{engine.Options{Jobs: 4, Memory: 1}, 1},
	} {
		var g gauge
		p := newProject(t, fan(6), g.kind(g.meet(c.want)))
		p.options = c.options
		if p.run(t); g.most.Load() != c.want {
			t.Errorf("%+v: %d steps ran at once, want %d", c.options, g.most.Load(), c.want)
		}
	}
}

func TestWaitingFreesTheSlot(t *testing.T) {
	var g gauge
	p := newProject(t, fan(3), g.kind(func(ctx context.Context) { engine.Waiting(ctx, func() { g.meet(3)(ctx) }) }))
	p.options.Jobs = 1
	if p.run(t); g.most.Load() != 3 {
		t.Fatalf("%d steps waited at once, want 3", g.most.Load())
	}
}

func TestAStepsSecondsLeaveOutItsQueue(t *testing.T) {
	const turn = 200 * time.Millisecond
	waits := map[string]func(context.Context, func()){"queued": engine.Queued, "waiting": engine.Waiting}
	p := newProject(t, "nodes: {a: {use: test.hook, text: queued}, b: {use: test.hook, text: waiting}}\noutput: [a, b]",
		hookKind(func(ctx context.Context, n hook) (word, error) {
			waits[n.Text](ctx, func() { time.Sleep(turn) })
			return word{}, nil
		}))
	if seconds := p.run(t).seconds; seconds["a"] >= turn.Seconds() || seconds["b"] < turn.Seconds() {
		t.Fatalf("got %v, want the wait counted for b alone", seconds)
	}
}

func TestCommandsOnOneCacheShareWork(t *testing.T) {
	var g gauge
	p := newProject(t, fan(12), g.kind(g.meet(0)))
	var wg sync.WaitGroup
	for range 4 {
		wg.Go(func() {
			if tr := p.try(t.Context()); tr.err != nil || tr.text("n7") != "t7" {
				t.Errorf("got %q, %v", tr.text("n7"), tr.err)
			}
		})
	}
	if wg.Wait(); g.total.Load() != 12 {
		t.Fatalf("12 steps ran %d times", g.total.Load())
	}
}

func TestAFileThatChangesUnderAStepFailsIt(t *testing.T) {
	p := newProject(t, "nodes: {a: {use: test.hook, file: f}}\noutput: a", hookKind(func(_ context.Context, n hook) (word, error) {
		write(t, string(n.File), "new")
		return word{}, nil
	}))
	write(t, p.path("f"), "old")
	wantError(t, p.try(t.Context()).err, "changed while it ran (file content changed)")
}

func TestVerifyFindsAStepThatIsNotRepeatable(t *testing.T) {
	calls := 0
	p := newProject(t, "nodes: {a: {use: test.hook}, b: {use: test.mix}}\noutput: [a, b]", hookKind(func(context.Context, hook) (word, error) {
		calls++
		return word{Text: fmt.Sprint(calls)}, nil
	}))
	p.run(t)
	p.options.Verify = true
	tr := p.try(t.Context())
	wantError(t, tr.err, "a: its output differs")
	wantRan(t, tr, "b")
	if p.options.Verify = false; p.run(t).text("a") != "1" {
		t.Fatal("verifying replaced the cached value")
	}
}

func TestDryRunsStoreNothingAndPassOnGuesses(t *testing.T) {
	p := newProject(t, "nodes: {a: {use: test.hook, text: a}, b: {use: test.hook, inputs: a}}\noutput: b",
		hookKind(func(ctx context.Context, n hook) (word, error) {
			if engine.Dry(ctx) && n.Text == "a" {
				engine.Guess(ctx)
			}
			return word{Text: fmt.Sprint(engine.Guessed(ctx))}, nil
		}))
	if p.options.Dry = true; p.run(t).text("b") != "true" {
		t.Fatal("b did not learn that its input was a guess")
	}
	p.options.Dry = false
	wantRan(t, p.run(t), "a", "b")
}

// lossy has a field that CBOR does not store.
type lossy struct {
	Kept    string
	dropped string
}

type makeLossy struct{}

func (makeLossy) Run(context.Context) (lossy, error) { return lossy{"kept", "dropped"}, nil }

type readLossy struct {
	In *lossy `in:"in,optional"`
}

func (n readLossy) Run(context.Context) (word, error) {
	if n.In == nil {
		return word{}, errors.New("no input")
	}
	return word{Text: n.In.Kept + n.In.dropped}, nil
}

func TestConsumersSeeTheStoredFormOnTheFirstRun(t *testing.T) {
	p := newProject(t, "nodes: {a: {use: test.make}, b: {use: test.read, in: a}}\noutput: b",
		engine.Define("test.make", makeLossy{}), engine.Define("test.read", readLossy{}))
	if got := p.run(t).text("b"); got != "kept" {
		t.Fatalf("got %q", got)
	}
}

func TestOnlySkipsWhatIsNotAboveTheChosenSteps(t *testing.T) {
	p := newProject(t, diamond)
	plan, err := p.plan()
	left := slices.IndexFunc(must(t, plan, err).Steps, func(s *engine.Step) bool { return s.Node == "left" })
	store, err := cache.Open(t.Context(), p.path("cache"), p.cache)
	defer must(t, store, err).Close()
	result, err := plan.Run(t.Context(), store, engine.Options{Only: plan.Steps[left : left+1]})
	for _, s := range must(t, result, err).Plan.Steps {
		if done := result.Outcome(s).Done(); done != (s.Node == "top" || s.Node == "left") {
			t.Errorf("%s: done is %v", s.Node, done)
		}
	}
}
