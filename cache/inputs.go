package cache

import (
	"crypto/sha256"
	"encoding/binary"
	"io/fs"
	"path/filepath"
	"runtime"
	"slices"
	"sync"
	"sync/atomic"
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
	work := len(stale)
	for _, f := range stale {
		work += int(f.size >> 16)
	}
	err = inParallel(len(stale), work, func(i int) (err error) {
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
	listing := append(make([]byte, 0, 64*len(files)), "folder\x00"...)
	for _, f := range files {
		listing = append(append(append(listing, f.name...), 0), f.digest[:]...)
	}
	return sha256.Sum256(listing), nil
}

// recall fills in the digests of the files whose stamps are known, and returns
// the others. A stored entry is a stamp, a digest, a name and a zero byte.
func (s *Store) recall(key Digest, files []*inputFile) (stale []*inputFile, err error) {
	err = s.readStamps(key, func(stored []byte) {
		const head = stampSize + len(Digest{})
		var encoded []byte
		// Both lists are in the order of their names.
		for _, f := range files {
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

func (s *Store) remember(key Digest, files []*inputFile, settled int64) {
	var entries []byte
	for _, f := range files {
		if max(f.mtime, f.ctime) < settled {
			entries = append(append(append(f.appendTo(entries), f.digest[:]...), f.name...), 0)
		}
	}
	if len(entries) > 0 {
		s.writeStamps(key, entries)
	}
}

// inParallel calls do for each index, sharing a long loop among the cores. Its work
// is counted in small files.
func inParallel(n, work int, do func(i int) error) error {
	var next atomic.Int64
	share := func() error {
		for i := next.Add(1) - 1; i < int64(n); i = next.Add(1) - 1 {
			if err := do(int(i)); err != nil {
				return err
			}
		}
		return nil
	}
	workers := min(runtime.GOMAXPROCS(0), n, 1+work/32)
	if workers <= 1 {
		return share()
	}
	var group errgroup.Group
	for range workers {
		group.Go(share)
	}
	return group.Wait()
}
