package model

import (
	"cmp"
	"crypto/rand"
	"encoding/binary"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"sync"

	"github.com/cespare/xxhash/v2"
	"github.com/fxamacker/cbor/v2"

	"colieeflow/cache"
)

// A journal is a file that holds answers from their arrival to their commit in
// the database. A plain write survives a kill and takes microseconds, so the
// next request need not wait for the disk, and yet a kill loses only the
// requests under way. The next job reads what a dead process left.
type journal struct {
	file   *os.File
	unlock func()

	mu sync.Mutex
	// pending counts the entries that are not committed yet.
	pending int
}

// A journalEntry is the answers of one batch. It is written after its length and its checksum.
type journalEntry struct{ Keys, Values [][]byte }

const entryHeader = 16

func journalDir(store *cache.Store) (string, error) { return store.Scratch("journals") }

func openJournal(store *cache.Store) (*journal, error) {
	dir, err := journalDir(store)
	if err != nil {
		return nil, err
	}
	// The lock comes first, or the file would look like a dead process's.
	name := rand.Text()
	unlock, err := store.TryLock(name)
	if unlock == nil {
		return nil, cmp.Or(err, errors.New("a new journal is locked"))
	}
	file, err := os.OpenFile(filepath.Join(dir, name), os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o666)
	if err != nil {
		unlock()
		return nil, err
	}
	return &journal{file: file, unlock: unlock}, nil
}

func (l *journal) write(e journalEntry) error {
	body, err := cbor.Marshal(e)
	if err != nil {
		return err
	}
	frame := binary.LittleEndian.AppendUint64(make([]byte, 0, entryHeader+len(body)), uint64(len(body)))
	frame = append(binary.LittleEndian.AppendUint64(frame, xxhash.Sum64(body)), body...)
	l.mu.Lock()
	defer l.mu.Unlock()
	l.pending++
	_, err = l.file.Write(frame)
	return err
}

// committed says that one entry is in the database.
func (l *journal) committed() error {
	const worthEmptying = 1 << 20
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.pending--; l.pending > 0 {
		return nil
	}
	if info, err := l.file.Stat(); err != nil || info.Size() < worthEmptying {
		return err
	}
	return l.file.Truncate(0)
}

// close keeps the file if a commit failed, as on a full disk.
func (l *journal) close() error {
	defer l.unlock()
	err := l.file.Close()
	if l.pending == 0 {
		err = errors.Join(err, os.Remove(l.file.Name()))
	}
	return err
}

// ReplayJournals commits the answers that dead processes left in their journals.
func ReplayJournals(store *cache.Store) error {
	dir, err := journalDir(store)
	if err != nil {
		return err
	}
	files, err := os.ReadDir(dir)
	for _, file := range files {
		err = errors.Join(err, replayJournal(store, filepath.Join(dir, file.Name())))
	}
	return err
}

func replayJournal(store *cache.Store, path string) error {
	unlock, err := store.TryLock(filepath.Base(path))
	if unlock == nil {
		return err
	}
	defer unlock()
	data, err := os.ReadFile(path)
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	} else if err != nil {
		return err
	}
	all, _ := wholeEntries(data)
	if _, err := store.PutAnswers(all.Keys, all.Values); err != nil {
		return err
	}
	return os.Remove(path)
}

// wholeEntries joins a journal's entries, and returns how many bytes they take.
func wholeEntries(data []byte) (all journalEntry, read int) {
	total := len(data)
	// A kill or a power cut may have torn the end.
	for len(data) >= entryHeader {
		size, sum, rest := binary.LittleEndian.Uint64(data), binary.LittleEndian.Uint64(data[8:]), data[entryHeader:]
		var e journalEntry
		if size > uint64(len(rest)) || xxhash.Sum64(rest[:size]) != sum || cbor.Unmarshal(rest[:size], &e) != nil {
			break
		}
		all.Keys, all.Values, data = append(all.Keys, e.Keys...), append(all.Values, e.Values...), rest[size:]
	}
	return all, total - len(data)
}
