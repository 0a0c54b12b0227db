package engine

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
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

// Program returns the path of the program that the command runs. It is looked
// for once in a run, so the program in a step's key is the one that runs.
func (c Command) Program(ctx context.Context) (string, error) {
	return once(&workspaceOf(ctx).programs, [2]string{c.Dir, c.Argv[0]}, c.findProgram)
}

func (c Command) findProgram() (string, error) {
	name := c.Argv[0]
	if filepath.Base(name) != name {
		name = c.resolve(name)
	}
	path, err := exec.LookPath(name)
	if ee, ok := errors.AsType[*exec.Error](err); ok {
		return "", BadInput(c.Argv[0], 0, "cannot run this program: %w", ee.Err)
	}
	return path, err
}

func (c Command) resolve(path string) string {
	if filepath.IsAbs(path) {
		return path
	}
	return filepath.Join(c.Dir, path)
}

// Identity returns the command's lines of a key.
func (c Command) Identity(ctx context.Context) ([]Line, error) {
	program, err := c.Program(ctx)
	if err != nil {
		return nil, err
	}
	lines := []Line{{Name: "argv"}}
	argv := make([]byte, 0, 64)
	for i, arg := range c.Argv {
		flag, file := "", program
		if i > 0 {
			flag, file = c.namedFile(arg)
		}
		if file != "" {
			digest, err := HashPath(ctx, file)
			if err != nil {
				return nil, err
			}
			// The folder of a file is left out, so that a project can move.
			if filepath.IsAbs(arg[len(flag):]) {
				arg = flag + filepath.Base(file)
			}
			lines = append(lines, Line{"content of " + strconv.Quote(arg), digest})
		}
		argv = append(strconv.AppendQuote(argv, arg), ' ')
	}
	lines[0].Value = string(argv[:len(argv)-1])
	return lines, nil
}

// namedFile returns the regular file that an argument names, alone or after
// "--flag=", or "".
func (c Command) namedFile(arg string) (flag, file string) {
	if strings.HasPrefix(arg, "-") {
		flag = arg[:strings.IndexByte(arg, '=')+1]
	}
	file = c.resolve(arg[len(flag):])
	if info, err := os.Stat(file); err != nil || !info.Mode().IsRegular() {
		return "", ""
	}
	return flag, file
}
