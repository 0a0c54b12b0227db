package engine

import (
	"context"
	"fmt"
	"sync"
)

// A scope is what a running step can reach through its context.
type scope struct {
	progress func(done, total int)

	mu    sync.Mutex
	notes []string
}

type scopeKey struct{}

// Progress reports how much of a step's work is done. Any goroutine may call it.
func Progress(ctx context.Context, done, total int) {
	if s, ok := ctx.Value(scopeKey{}).(*scope); ok && s.progress != nil {
		s.progress(done, total)
	}
}

// Notef tells the user something about a step's output, such as how much text
// was cut. The note is stored with the output and shown again on a cache hit.
func Notef(ctx context.Context, format string, args ...any) {
	if s, ok := ctx.Value(scopeKey{}).(*scope); ok {
		s.mu.Lock()
		defer s.mu.Unlock()
		s.notes = append(s.notes, fmt.Sprintf(format, args...))
	}
}

// CollectNotes returns a context for running a node outside a pipeline, and a
// function that returns the notes made under it.
func CollectNotes(ctx context.Context) (context.Context, func() []string) {
	s := &scope{}
	return context.WithValue(ctx, scopeKey{}, s), func() []string { return s.notes }
}
