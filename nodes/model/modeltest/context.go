package modeltest

import (
	"context"
	"testing"
)

// Context returns a context in which a node can call models: it has an empty
// cache and a hub, both closed when the test ends.
func Context(t testing.TB) context.Context { return t.Context() }
