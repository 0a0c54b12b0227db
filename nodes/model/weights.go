package model

import (
	"context"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"

	"colieeflow/cache"
	"colieeflow/engine"
)

// Weights are the files that Train made. They are a node's value. With no files, they leave a model as it is.
type Weights struct {
	// Base identifies the model that was trained; a call with another is an error.
	Base string
	// Files maps each relative name to its content's digest.
	Files map[string]string
	// Report is the result object of the operation, in JSON.
	Report string
}

func (w *Weights) digest() string {
	if w == nil || len(w.Files) == 0 {
		return ""
	}
	var parts []string
	for _, name := range slices.Sorted(maps.Keys(w.Files)) {
		parts = append(parts, name, w.Files[name])
	}
	return digestOf(parts...).String()
}

// paths checks the stored files, and returns where each one lies.
func (w Weights) paths(ctx context.Context) (map[string]string, error) {
	paths := map[string]string{}
	for name, text := range w.Files {
		digest, err := hex.DecodeString(text)
		if err != nil || len(digest) != len(cache.Digest{}) || !filepath.IsLocal(name) {
			return nil, fmt.Errorf("the weights' entry for %q is %w", name, cache.ErrDamaged)
		}
		if paths[name], err = engine.Store(ctx).AnswerFile(cache.Digest(digest)); err != nil {
			return nil, fmt.Errorf("the weights' file %s: %w", name, err)
		}
	}
	return paths, nil
}

// place calls put with each stored file and its path under dir.
func (w Weights) place(ctx context.Context, dir string, put func(stored, path string) error) error {
	paths, err := w.paths(ctx)
	if err != nil {
		return err
	}
	for name, stored := range paths {
		path := filepath.Join(dir, name)
		if err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o777), put(stored, path)); err != nil {
			return err
		}
	}
	return nil
}

// folder returns a folder of links to the files. Its name
// follows the content, so a worker can tell when it has them loaded already.
func (w *Weights) folder(ctx context.Context) (string, error) {
	dir, err := engine.Store(ctx).Scratch("weights-" + w.digest()[:32])
	if err != nil {
		return "", err
	}
	return dir, w.place(ctx, dir, func(stored, path string) error {
		// A relative link survives a move of the cache.
		target, err := filepath.Rel(filepath.Dir(path), stored)
		if err == nil {
			err = os.Symlink(target, path)
		}
		if errors.Is(err, fs.ErrExist) {
			return nil
		}
		return err
	})
}

// ExportFolder implements engine.FolderExporter.
func (w Weights) ExportFolder(ctx context.Context, dir string) error {
	return w.place(ctx, dir, func(stored, path string) error {
		from, err := os.Open(stored)
		if err != nil {
			return err
		}
		defer from.Close()
		to, err := os.Create(path)
		if err != nil {
			return err
		}
		_, err = io.Copy(to, from)
		return errors.Join(err, to.Close())
	})
}

// Show implements engine.Shower.
func (w Weights) Show(out io.Writer) error {
	for _, name := range slices.Sorted(maps.Keys(w.Files)) {
		fmt.Fprintf(out, "%.12s  %s\n", w.Files[name], name)
	}
	_, err := fmt.Fprintln(out, w.Report)
	return err
}
