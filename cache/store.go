// Package cache keeps step outputs and model answers in a folder that several
// processes may use at once. It deals in bytes only.
//
//	FORMAT       the format number
//	steps.db     step records, small values and the digests of input files
//	values/      large values, named by SHA-256
//	answers.db   model answers
//	answers/     large model answers, such as weights, named by SHA-256
//	scratch/     checkpoints and other work in progress
//	locks/ tmp/  empty when nothing runs
package cache

import (
	"cmp"
	"context"
	"crypto/rand"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"os"
	"path/filepath"
	"sync"
	"time"

	"github.com/gofrs/flock"
)

// ErrDamaged marks stored bytes that are missing or are not what was written.
var ErrDamaged = errors.New("damaged")

// A Digest is a SHA-256.
type Digest [sha256.Size]byte

func (d Digest) String() string { return hex.EncodeToString(d[:]) }

// Sum returns the digest of the parts, joined.
func Sum(parts ...[]byte) Digest {
	h := sha256.New()
	for _, p := range parts {
		h.Write(p)
	}
	return Digest(h.Sum(nil))
}

// Options adjusts a Store. The zero value is right for normal use.
type Options struct {
	// Notify tells the user of a long wait or of damage that was worked around.
	Notify func(message string)
	// Alone waits until no other process uses the cache and keeps them out.
	Alone bool
	// Fault, for tests, is called before each write and fails it with its error.
	Fault func() error
	// HashBits, for tests, shortens the hash that locates a record.
	HashBits int
}

// A Store is an open cache folder. It is safe for concurrent use.
type Store struct {
	dir            string
	opts           Options
	use            *flock.Flock
	steps, answers *database
	held           sync.Map // the names of the locks that this process holds
	detached       *detached
	tracked        *Selection
}

// Open opens the cache in dir, making it if need be.
func Open(ctx context.Context, dir string, opts Options) (*Store, error) {
	dir, err := filepath.Abs(dir)
	if err != nil {
		return nil, err
	}
	if opts.Notify == nil {
		opts.Notify = func(string) {}
	}
	if opts.Fault == nil {
		opts.Fault = func() error { return nil }
	}
	s := &Store{dir: dir, opts: opts, use: flock.New(filepath.Join(dir, "locks", "use"))}
	s.steps = &database{store: s, name: "steps.db", pause: 20 * time.Millisecond,
		remedy: "delete that file: it holds no model answers, and its steps will run again"}
	s.answers = &database{store: s, name: "answers.db",
		remedy: "it holds the model answers, so restore it from a backup, or move it away to ask the models again"}
	fresh, err := s.checkFormat()
	if err == nil {
		err = cmp.Or(os.MkdirAll(s.path("locks"), 0o777), os.MkdirAll(s.path("tmp"), 0o777))
	}
	if err != nil {
		return nil, err
	}
	try, holder := s.use.TryRLock, "a prune of the cache"
	if opts.Alone {
		try, holder = s.use.TryLock, "the other commands that use the cache"
	}
	if err := s.await(ctx, try, func() { opts.Notify("waiting for " + holder) }); err != nil {
		return nil, err
	}
	// Only now is tmp/ safe from a prune.
	if fresh {
		if err := s.writeFormat(); err != nil {
			return nil, errors.Join(err, s.use.Unlock())
		}
	}
	return s, nil
}

// Close commits what is pending and lets go of the folder.
func (s *Store) Close() error {
	return errors.Join(s.steps.close(), s.answers.close(), s.use.Unlock())
}

// Dir returns the cache's folder, as an absolute path.
func (s *Store) Dir() string { return s.dir }

// Notify tells the user something about the cache.
func (s *Store) Notify(message string) { s.opts.Notify(message) }

// Scratch returns a folder that outlives the process, for work that resumes.
func (s *Store) Scratch(name string) (string, error) {
	dir := s.path("scratch", name)
	return dir, os.MkdirAll(dir, 0o777)
}

// TempDir makes a folder for the caller to remove. If the process is killed
// first, pruning removes it.
func (s *Store) TempDir() (string, error) { return os.MkdirTemp(s.path("tmp"), "") }

// TempName is TempDir for one file or a few: it returns an unused path, and makes nothing.
func (s *Store) TempName() string { return s.path("tmp", rand.Text()) }

func (s *Store) path(elems ...string) string {
	return filepath.Join(s.dir, filepath.Join(elems...))
}
