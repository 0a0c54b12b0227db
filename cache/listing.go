package cache

import (
	"cmp"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/sync/errgroup"
)

// list returns the regular files at or under path, sorted, following links.
func (s *Store) list(path string) ([]*inputFile, error) {
	root := &inputFile{}
	if err := root.stat(nil, path); err != nil {
		return nil, err
	}
	switch {
	case root.mode.IsRegular():
		return []*inputFile{root}, nil
	case !root.mode.IsDir():
		return nil, &fs.PathError{Op: "read", Path: path, Err: errors.New("not a regular file or a folder")}
	}
	return s.walk(path, []stamp{root.stamp})
}

// walk is list for a folder, whose stamp is the last of above.
func (s *Store) walk(path string, above []stamp) ([]*inputFile, error) {
	entries, err := readFolder(path)
	if err != nil {
		return nil, err
	}
	var folders []*inputFile
	for _, e := range entries {
		// These folders change when a program that lives beside them merely runs.
		if !e.mode.IsDir() || e.name == ".git" || e.name == "__pycache__" {
			continue
		}
		if loop := e.inode != 0 && slices.Contains(above, e.stamp); !loop && filepath.Join(path, e.name) != s.dir {
			folders = append(folders, e)
		}
	}
	nested := make([][]*inputFile, len(folders))
	err = inParallel(len(folders), len(folders), func(i int) (err error) {
		nested[i], err = s.walk(filepath.Join(path, folders[i].name), append(slices.Clip(above), folders[i].stamp))
		for _, f := range nested[i] {
			f.name = folders[i].name + "/" + f.name
		}
		return err
	})
	files := slices.DeleteFunc(entries, func(e *inputFile) bool { return !e.mode.IsRegular() })
	if len(folders) > 0 {
		files = append(files, slices.Concat(nested...)...)
		slices.SortFunc(files, byName)
	}
	return files, err
}

func byName(a, b *inputFile) int { return strings.Compare(a.name, b.name) }

// readFolder returns a folder's entries, sorted. Reading and sorting the names takes
// one core about as long as their stamps take another, so the two overlap.
func readFolder(path string) (entries []*inputFile, err error) {
	dir, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer dir.Close()
	const together = 256
	var stamping errgroup.Group
	stamping.SetLimit(64) // each may hold a thread while it waits for a slow disk
	for err == nil {
		var names []string
		names, err = dir.Readdirnames(together)
		batch := make([]inputFile, len(names))
		for i, name := range names {
			batch[i].name = name
			entries = append(entries, &batch[i])
		}
		if len(entries) < together { // a small folder is not worth a goroutine
			err = cmp.Or(stampAll(dir, batch), err)
		} else {
			stamping.Go(func() error { return stampAll(dir, batch) })
		}
	}
	slices.SortFunc(entries, byName)
	if errors.Is(err, io.EOF) {
		err = nil
	}
	return entries, errors.Join(err, stamping.Wait())
}

func stampAll(dir *os.File, entries []inputFile) error {
	for i := range entries {
		e := &entries[i]
		if err := e.stat(dir, e.name); errors.Is(err, fs.ErrNotExist) { // a link to nothing, such as an editor's lock
			e.mode = fs.ModeSymlink
		} else if err != nil {
			return err
		}
	}
	return nil
}
