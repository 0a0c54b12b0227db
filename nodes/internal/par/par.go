// Package par spreads a loop over all cores.
package par

import (
	"context"
	"fmt"
	"runtime"
	"runtime/debug"
	"sync"
	"sync/atomic"
)

// For calls body for each i in [0, n). It stops early when ctx is cancelled or
// a call fails, and returns the error of the lowest i that failed.
func For(ctx context.Context, n int, body func(i int) error) error {
	return With(ctx, n, func() struct{} { return struct{}{} }, func(_ struct{}, i int) error { return body(i) })
}

// With is For with scratch space, which each worker makes once.
func With[S any](ctx context.Context, n int, scratch func() S, body func(s S, i int) error) error {
	var (
		next   atomic.Int64
		wg     sync.WaitGroup
		mu     sync.Mutex
		first  = n
		failed error
	)
	fail := func(i int, err error) {
		next.Store(int64(n))
		mu.Lock()
		defer mu.Unlock()
		if i < first {
			first, failed = i, err
		}
	}
	for range min(n, runtime.GOMAXPROCS(0)) {
		wg.Go(func() {
			i := 0
			// A panic here would end the process, and with it every other step.
			defer func() {
				if p := recover(); p != nil {
					fail(i, fmt.Errorf("panic: %v\n%s", p, debug.Stack()))
				}
			}()
			s := scratch()
			for ctx.Err() == nil {
				if i = int(next.Add(1)) - 1; i >= n {
					return
				}
				if err := body(s, i); err != nil {
					fail(i, err)
				}
			}
		})
	}
	wg.Wait()
	if failed != nil {
		return failed
	}
	return ctx.Err()
}
