package model

import (
	"crypto/rand"
	"io"
	"os"
	"strconv"
	"strings"
	"sync"

	"colieeflow/engine"
	"colieeflow/engine/slurm"
)

// A ledger stands in for the cache in a Slurm job: a journal in the shared
// folder that is never emptied. Each try writes a file of its own, since the
// last one may be torn, or even still growing.
type ledger struct {
	journal
	knownMu sync.Mutex
	known   map[string][]byte
}

const ledgerSuffix = ".journal"

func openLedger(t slurm.Task, facts journalEntry) (*ledger, error) {
	l, prefix := &ledger{known: map[string][]byte{}}, strconv.Itoa(t.Index)+"."
	l.learn(facts)
	err := readJournals(t.Folder, prefix, map[string]int64{}, func(e journalEntry) error {
		l.learn(e)
		return nil
	})
	if err == nil {
		l.file, err = os.Create(t.Folder.Path(prefix + rand.Text() + ledgerSuffix))
	}
	return l, err
}

func (l *ledger) learn(e journalEntry) {
	l.knownMu.Lock()
	defer l.knownMu.Unlock()
	for n, key := range e.Keys {
		if l.known[string(key)] == nil {
			l.known[string(key)] = e.Values[n]
		}
	}
}

func (l *ledger) Answers(keys [][]byte) ([][]byte, error) {
	l.knownMu.Lock()
	defer l.knownMu.Unlock()
	values := make([][]byte, len(keys))
	for n, key := range keys {
		values[n] = l.known[string(key)]
	}
	return values, nil
}

func (l *ledger) PutAnswers(keys, values [][]byte) ([][]byte, error) {
	e := journalEntry{keys, values}
	if err := l.write(e); err != nil {
		return nil, err
	}
	// Until a sync, a network file system may keep the bytes on this node.
	if err := l.file.Sync(); err != nil {
		return nil, err
	}
	l.learn(e)
	return l.Answers(keys)
}

// readJournals calls take with the new entries of each ledger whose name has a
// prefix, and notes in read how far it got.
func readJournals(folder slurm.Folder, prefix string, read map[string]int64, take func(journalEntry) error) error {
	files, err := os.ReadDir(string(folder))
	if err != nil {
		return err
	}
	for _, file := range files {
		name := file.Name()
		if !strings.HasPrefix(name, prefix) || !strings.HasSuffix(name, ledgerSuffix) {
			continue
		}
		data, err := readFrom(folder.Path(name), read[name])
		if err != nil {
			return err
		}
		if all, size := wholeEntries(data); size > 0 {
			if err := take(all); err != nil {
				return err
			}
			read[name] += int64(size)
		}
	}
	return nil
}

func readFrom(path string, offset int64) ([]byte, error) {
	f, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer f.Close()
	if _, err := f.Seek(offset, io.SeekStart); err != nil {
		return nil, err
	}
	return io.ReadAll(f)
}

// A rawResult is a result on its way from a job to the coordinator.
type rawResult struct {
	_                  struct{} `cbor:",toarray"`
	Raw, Vector, Score []byte
	Bounded            bool
}

func (j *job) packResult(r result) ([]byte, error) {
	if j.Name == "embed" {
		r.raw = nil // it holds the vector a second time
	}
	return engine.Marshal(rawResult{Raw: r.raw, Vector: r.Vector, Score: r.Score, Bounded: r.bounded})
}

func unpackResult(stored []byte) result {
	a := decodeAnswer(stored)
	var r rawResult
	if err := engine.Unmarshal(a.payload, &r); err != nil {
		return result{Error: "the job's record cannot be read: " + err.Error()}
	}
	return result{Usage: a.Usage, raw: r.Raw, Vector: r.Vector, Score: r.Score, bounded: r.Bounded}
}
