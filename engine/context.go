package engine

import (
	"context"
	"fmt"
	"sync"
	"sync/atomic"
	"time"
)

// A scope is what a running step can reach through its context.
type scope struct {
	step     *Step
	progress func(done, total int)
	// aside runs a function while the step's slot is free for others.
	aside func(func())
	dry   bool
	// guessedInput is fixed before the step starts; the step itself sets guess.
	guessedInput bool
	guess        atomic.Bool
	// queued is the time that the step has waited for its turn.
	queued time.Duration

	mu    sync.Mutex
	notes []string
}

type scopeKey struct{}

// scopeOf returns an inert scope outside a run.
func scopeOf(ctx context.Context) *scope {
	if s, ok := ctx.Value(scopeKey{}).(*scope); ok {
		return s
	}
	return &scope{}
}

// Waiting runs wait, which must only wait, and lets another step have this
// one's job slot meanwhile. One goroutine of a step may call it at a time.
func Waiting(ctx context.Context, wait func()) {
	if s := scopeOf(ctx); s.aside != nil {
		s.aside(wait)
	} else {
		wait()
	}
}

// Queued is Waiting for a turn at something that other steps use. That time is
// theirs, and is left out of this step's seconds.
func Queued(ctx context.Context, wait func()) {
	start := time.Now()
	Waiting(ctx, wait)
	scopeOf(ctx).queued += time.Since(start)
}

// Dry reports whether the step belongs to a dry run, which stores nothing.
func Dry(ctx context.Context) bool { return scopeOf(ctx).dry }

// Guess marks the output of a step in a dry run as a placeholder.
func Guess(ctx context.Context) { scopeOf(ctx).guess.Store(true) }

// Guessed reports whether the step's inputs derive from a placeholder.
func Guessed(ctx context.Context) bool { return scopeOf(ctx).guessedInput }

// Progress reports how much of a step's work is done. Any goroutine may call it.
func Progress(ctx context.Context, done, total int) {
	if s := scopeOf(ctx); s.progress != nil {
		s.progress(done, total)
	}
}

// Notef tells the user something about a step's output, such as how much text
// was cut. The note is stored with the output and shown again on a cache hit.
func Notef(ctx context.Context, format string, args ...any) {
	s := scopeOf(ctx)
	s.mu.Lock()
	defer s.mu.Unlock()
	s.notes = append(s.notes, fmt.Sprintf(format, args...))
}

// CollectNotes returns a context for running a node outside a pipeline, and a
// function that returns the notes made under it.
func CollectNotes(ctx context.Context) (context.Context, func() []string) {
	s := &scope{}
	return context.WithValue(ctx, scopeKey{}, s), func() []string { return s.notes }
}

// Sleep waits for a time, or until ctx ends, whose cause it then returns.
func Sleep(ctx context.Context, d time.Duration) error {
	select {
	case <-ctx.Done():
	case <-time.After(d):
	}
	return context.Cause(ctx)
}
