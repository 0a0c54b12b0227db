package modeltest

import (
	"context"
	"errors"
	"testing"

	"colieeflow/cache"
	"colieeflow/engine"
	"colieeflow/nodes/model"
)

// Context returns a context in which a node can call models: it has an empty
// cache and a hub, both closed when the test ends.
func Context(t testing.TB) context.Context { return ContextIn(t, t.TempDir(), model.NewHub(-1)) }

// ContextIn is Context with a given cache folder and hub, as a second command would have.
func ContextIn(t testing.TB, dir string, hub *model.Hub) context.Context {
	store, err := cache.Open(t.Context(), dir, cache.Options{})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		if err := errors.Join(hub.Close(), store.Close()); err != nil {
			t.Error(err)
		}
	})
	return model.WithHub(engine.WithStore(t.Context(), store), hub)
}
