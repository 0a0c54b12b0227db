package cache

import (
	"context"
	"os"
	"strings"
	"time"

	"github.com/gofrs/flock"
)

const (
	pollEvery = 10 * time.Millisecond
	// patience is how long a wait may last before the user is told of it.
	patience = 2 * time.Second
)

// await polls a lock until it is taken, and calls impatient once if that takes long.
func (s *Store) await(ctx context.Context, try func() (bool, error), impatient func()) error {
	for waited := time.Duration(0); ; waited += pollEvery {
		if ok, err := try(); ok || err != nil {
			return err
		}
		if waited == patience {
			impatient()
		}
		select {
		case <-ctx.Done():
			return context.Cause(ctx)
		case <-time.After(pollEvery):
		}
	}
}

// TryLock takes a named lock if it is free, and otherwise returns a nil unlock.
// The lock excludes goroutines and processes alike, and ends with its process.
func (s *Store) TryLock(name string) (unlock func(), err error) {
	path := s.path("locks", Sum([]byte(name)).String()[:32])
	lock := flock.New(path)
	if ok, err := lock.TryLock(); !ok {
		return nil, err
	}
	// The last holder removes the file, and may have done so since we opened it.
	held, err := lock.Stat()
	if now, _ := os.Stat(path); err != nil || now == nil || !os.SameFile(held, now) {
		return nil, lock.Unlock()
	}
	s.held.Store(name, true)
	return func() {
		s.held.Delete(name)
		_ = os.Remove(path)
		_ = lock.Unlock()
	}, nil
}

// Lock waits for a named lock. The name's first line is shown in a long wait.
func (s *Store) Lock(ctx context.Context, name string) (unlock func(), err error) {
	title, _, _ := strings.Cut(name, "\n")
	err = s.await(ctx, func() (bool, error) {
		unlock, err = s.TryLock(name)
		return unlock != nil, err
	}, func() {
		if _, ours := s.held.Load(name); !ours {
			s.opts.Notify("waiting for another command (" + title + ")")
		}
	})
	return unlock, err
}
