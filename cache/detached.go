package cache

import (
	"context"
	"sync"

	bolt "go.etcd.io/bbolt"
)

// An AnswerTable stands in for the database of answers. Its methods are those of a Store.
type AnswerTable interface {
	Answers(keys [][]byte) ([][]byte, error)
	PutAnswers(keys, values [][]byte) ([][]byte, error)
}

type detached struct {
	AnswerTable
	stamps sync.Map
}

// OpenDetached opens a store that never opens a database, for a job on another
// machine. It hashes files, and has locks and work in progress in dir. It has no
// steps, and no answers but those of the table.
func OpenDetached(ctx context.Context, dir string, answers AnswerTable) (*Store, error) {
	s, err := Open(ctx, dir, Options{})
	if err == nil {
		s.detached = &detached{AnswerTable: answers}
	}
	return s, err
}

// readStamps calls read with what is known of the files under a path.
func (s *Store) readStamps(key Digest, read func(stored []byte)) error {
	if s.detached != nil {
		known, _ := s.detached.stamps.Load(key)
		stored, _ := known.([]byte)
		read(stored)
		return nil
	}
	return s.steps.view(func(tx *bolt.Tx) error {
		stored, _ := inputBucket.get(tx, key[:])
		read(stored)
		return nil
	})
}

func (s *Store) writeStamps(key Digest, entries []byte) {
	if s.detached != nil {
		s.detached.stamps.Store(key, entries)
		return
	}
	s.steps.enqueue(func(tx *bolt.Tx) error { return inputBucket.put(tx, key[:], entries) })
}
