package cache

import (
	"crypto/sha256"
	"encoding/binary"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"sync"
	"time"

	"golang.org/x/sync/errgroup"
)

const inputBucket bucket = "inputs"

// settle is how old a file must be before its stamp is trusted. A file written
// again within one tick of the file system's clock keeps its stamp, and the
// coarsest clocks tick every two seconds.
const settle = 2 * time.Second

var buffers = sync.Pool{New: func() any { return new([1 << 16]byte) }}

// A stamp changes whenever a file's content does.
type stamp struct {
	size, inode, mtime, ctime int64
}

// stampSize is the length of an encoded stamp.
const stampSize = 32

func (s stamp) appendTo(b []byte) []byte {
	for _, x := range [...]int64{s.size, s.inode, s.mtime, s.ctime} {
		b = binary.LittleEndian.AppendUint64(b, uint64(x))
	}
	return b
}

// An inputFile is a file under the path that is being hashed.
type inputFile struct {
	name string // relative, with slashes; "" when the path itself is the file
	stamp
	mode   fs.FileMode // its type alone
	digest Digest
}

// HashPath returns the digest of a file's content, or of the relative names and
// contents of the files under a folder. It reads only files that have changed
// since they were last hashed.
func (s *Store) HashPath(path string) (Digest, error) {
	start := time.Now()
	files, err := s.list(path)
	if err != nil {
		return Digest{}, err
	}
	key := Sum([]byte(path))
	stale, err := s.recall(key, files)
	if err != nil {
		return Digest{}, err
	}
	err = inParallel(len(stale), func(i int) (err error) {
		stale[i].digest, err = hashFile(filepath.Join(path, stale[i].name))
		return err
	})
	if err != nil {
		return Digest{}, err
	}
	if len(stale) > 0 {
		s.remember(key, files, start.Add(-settle).UnixNano())
	}
	if len(files) == 1 && files[0].name == "" {
		return files[0].digest, nil
	}
	listing := []byte("folder\x00")
	for i := range files {
		listing = append(append(append(listing, files[i].name...), 0), files[i].digest[:]...)
	}
	return sha256.Sum256(listing), nil
}

// recall fills in the digests of the files whose stamps are known, and returns
// the others. A stored entry is a stamp, a digest, a name and a zero byte.
func (s *Store) recall(key Digest, files []inputFile) (stale []*inputFile, err error) {
	err = s.readStamps(key, func(stored []byte) {
		const head = stampSize + len(Digest{})
		var encoded []byte
		// Both lists are in the order of their names.
		for i := range files {
			f := &files[i]
			known := false
			for len(stored) > 0 {
				name := stored[head : head+slices.Index(stored[head:], 0)]
				if string(name) > f.name {
					break
				}
				encoded = f.appendTo(encoded[:0])
				if known = string(name) == f.name && slices.Equal(stored[:stampSize], encoded); known {
					f.digest = Digest(stored[stampSize:head])
				}
				stored = stored[head+len(name)+1:]
			}
			if !known {
				stale = append(stale, f)
			}
		}
	})
	return stale, err
}

func (s *Store) remember(key Digest, files []inputFile, settled int64) {
	var entries []byte
	for i := range files {
		if f := &files[i]; max(f.mtime, f.ctime) < settled {
			entries = append(append(append(f.appendTo(entries), f.digest[:]...), f.name...), 0)
		}
	}
	if len(entries) > 0 {
		s.writeStamps(key, entries)
	}
}

// list returns the regular files at or under path, sorted, following links.
func (s *Store) list(path string) ([]inputFile, error) {
	root := inputFile{}
	if err := root.stat(nil, path); err != nil {
		return nil, err
	}
	switch {
	case root.mode.IsRegular():
		return []inputFile{root}, nil
	case !root.mode.IsDir():
		return nil, &fs.PathError{Op: "read", Path: path, Err: errors.New("not a regular file or a folder")}
	}
	files, err := s.walk(path, "", []stamp{root.stamp})
	slices.SortFunc(files, func(a, b inputFile) int { return strings.Compare(a.name, b.name) })
	return files, err
}

func (s *Store) walk(path, prefix string, above []stamp) ([]inputFile, error) {
	dir, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer dir.Close()
	names, err := dir.Readdirnames(0)
	if err != nil {
		return nil, err
	}
	slices.Sort(names)
	entries := make([]inputFile, len(names))
	err = inParallel(len(names), func(i int) error {
		entries[i].name = prefix + names[i]
		err := entries[i].stat(dir, names[i])
		if errors.Is(err, fs.ErrNotExist) { // a link to nothing, such as an editor's lock
			entries[i].mode, err = fs.ModeSymlink, nil
		}
		return err
	})
	var nested []inputFile
	for i, e := range entries {
		// These folders change when a program that lives beside them merely runs.
		if err != nil || !e.mode.IsDir() || names[i] == ".git" || names[i] == "__pycache__" {
			continue
		}
		sub := filepath.Join(path, names[i])
		if loop := e.inode != 0 && slices.Contains(above, e.stamp); !loop && sub != s.dir {
			var files []inputFile
			files, err = s.walk(sub, e.name+"/", append(above, e.stamp))
			nested = append(nested, files...)
		}
	}
	return append(slices.DeleteFunc(entries, func(e inputFile) bool { return !e.mode.IsRegular() }), nested...), err
}

// inParallel calls do for each index, sharing a long loop among the cores.
func inParallel(n int, do func(i int) error) error {
	workers := min(runtime.GOMAXPROCS(0), 1+n/32)
	share := func(first int) error {
		for i := first; i < n; i += workers {
			if err := do(i); err != nil {
				return err
			}
		}
		return nil
	}
	if workers == 1 {
		return share(0)
	}
	var group errgroup.Group
	for w := range workers {
		group.Go(func() error { return share(w) })
	}
	return group.Wait()
}
