package engine

import (
	"context"
	"errors"
	"io/fs"
	"strings"
	"sync"

	"colieeflow/cache"
)

// A workspace is the cache together with what one command has learned about files.
type workspace struct {
	store *cache.Store
	// digests and programs save a thousand steps from each examining one file.
	digests, programs sync.Map
}

type workspaceKey struct{}

// WithStore returns a context in which nodes can reach a cache. A run does this
// for its steps.
func WithStore(ctx context.Context, store *cache.Store) context.Context {
	return context.WithValue(ctx, workspaceKey{}, &workspace{store: store})
}

func workspaceOf(ctx context.Context) *workspace { return ctx.Value(workspaceKey{}).(*workspace) }

// Store returns the cache of the run that ctx belongs to.
func Store(ctx context.Context) *cache.Store { return workspaceOf(ctx).store }

// forget drops what is known of files, after something may have changed them.
func (w *workspace) forget() { w.digests.Clear() }

// once computes the entry for a key of a sync.Map at most once at a time.
func once[T any](m *sync.Map, key any, compute func() (T, error)) (T, error) {
	entry, ok := m.Load(key)
	if !ok {
		entry, _ = m.LoadOrStore(key, sync.OnceValues(compute))
	}
	return entry.(func() (T, error))()
}

// HashPath returns the digest of a file or folder, in hexadecimal. A path that
// cannot be read is an InputError.
func HashPath(ctx context.Context, path string) (string, error) {
	w := workspaceOf(ctx)
	return once(&w.digests, path, func() (string, error) {
		digest, err := w.store.HashPath(path)
		if pe, ok := errors.AsType[*fs.PathError](err); ok && !strings.HasPrefix(pe.Path, w.store.Dir()) {
			err = &InputError{File: pe.Path, Err: pe.Err}
		}
		return digest.String(), err
	})
}
