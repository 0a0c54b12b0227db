package cache

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	bolt "go.etcd.io/bbolt"
)

// Usage is how much a cache holds.
type Usage struct {
	Steps       int   `json:"steps"`
	StepBytes   int64 `json:"step_bytes"`
	Answers     int   `json:"answers"`
	AnswerBytes int64 `json:"answer_bytes"`
	OtherBytes  int64 `json:"other_bytes"`
}

// Usage measures the cache.
func (s *Store) Usage() (Usage, error) {
	var u Usage
	count := func(d *database, b bucket, n *int) error {
		return d.view(func(tx *bolt.Tx) error {
			if in := tx.Bucket([]byte(b)); in != nil {
				*n = in.Stats().KeyN
			}
			return nil
		})
	}
	err := errors.Join(count(s.steps, recordBucket, &u.Steps), count(s.answers, answerBucket, &u.Answers))
	u.StepBytes = s.size(s.steps.name) + s.size("values")
	u.AnswerBytes = s.size(s.answers.name) + s.size("answers")
	u.OtherBytes = s.size("scratch") + s.size("tmp")
	return u, err
}

// size sums the files under a name. It passes over those that vanish meanwhile.
func (s *Store) size(name string) (total int64) {
	_ = filepath.WalkDir(s.path(name), func(_ string, e fs.DirEntry, _ error) error {
		if e != nil && e.Type().IsRegular() {
			if info, err := e.Info(); err == nil {
				total += info.Size()
			}
		}
		return nil
	})
	return total
}

// Check reads everything in the cache and returns the faults that it finds.
func (s *Store) Check() []error {
	faults := slices.Concat(s.steps.check(recordBucket, inputBucket), s.answers.check(answerBucket))
	records, _ := s.Records() // check has reported what would fail here
	seen := map[Digest]bool{}
	for _, r := range records {
		if !seen[r.Digest] {
			seen[r.Digest] = true
			if _, err := s.Value(r); err != nil {
				faults = append(faults, fmt.Errorf("%w; its step will run again", err))
			}
		}
	}
	files, _ := os.ReadDir(s.path("answers"))
	for _, f := range files {
		path := s.path("answers", f.Name())
		if digest, err := hashFile(path); err != nil {
			faults = append(faults, err)
		} else if digest.String() != f.Name() {
			faults = append(faults, fmt.Errorf("%s is %w: its content has changed", path, ErrDamaged))
		}
	}
	return faults
}

func (d *database) check(buckets ...bucket) (faults []error) {
	damaged := 0
	err := d.view(func(tx *bolt.Tx) error {
		for _, b := range buckets {
			_ = b.each(tx, func(_, value []byte) error {
				if value == nil {
					damaged++
				}
				return nil
			})
		}
		return nil
	})
	if damaged > 0 {
		faults = append(faults, fmt.Errorf("%d entries in %s are %w; each is made again when it is next needed",
			damaged, d.store.path(d.name), ErrDamaged))
	}
	if err != nil {
		faults = append(faults, err)
	}
	return faults
}

// Prune removes the records that drop selects, the values that no record then
// needs, and what killed commands left behind. It keeps model answers. The
// store must have been opened Alone.
func (s *Store) Prune(drop func(*Record) bool) error {
	if !s.opts.Alone {
		return errors.New("pruning needs the cache to itself")
	}
	needed := map[string]bool{}
	err := s.steps.rewrite(func(from, to *bolt.Tx) error {
		return recordBucket.each(from, func(key, value []byte) error {
			r := decodeRecord(value)
			if r == nil || drop(r) {
				return nil
			}
			needed[r.Digest.String()] = true
			if inline, _ := valueBucket.get(from, r.Digest[:]); inline != nil {
				if err := valueBucket.put(to, r.Digest[:], inline); err != nil {
					return err
				}
			}
			return recordBucket.put(to, key, value)
		})
	})
	if err != nil {
		return err
	}
	return errors.Join(s.sweep("values", needed), s.sweep("tmp", nil))
}

// PruneAnswers removes every model answer and all work in progress. The store
// must have been opened Alone.
func (s *Store) PruneAnswers() error {
	if !s.opts.Alone {
		return errors.New("pruning needs the cache to itself")
	}
	return errors.Join(s.answers.close(), os.RemoveAll(s.path(s.answers.name)), s.sweep("answers", nil), s.sweep("scratch", nil))
}

// sweep empties a folder of all but the names to keep.
func (s *Store) sweep(folder string, keep map[string]bool) error {
	entries, err := os.ReadDir(s.path(folder))
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	for _, e := range entries {
		if !keep[e.Name()] {
			err = errors.Join(err, os.RemoveAll(s.path(folder, e.Name())))
		}
	}
	return err
}

// rewrite replaces the database by what fill puts in a new one, since a bbolt
// file never shrinks.
func (d *database) rewrite(fill func(from, to *bolt.Tx) error) error {
	dir, err := d.store.TempDir()
	if err != nil {
		return err
	}
	defer os.RemoveAll(dir)
	temp := filepath.Join(dir, d.name)
	db, err := bolt.Open(temp, 0o666, nil)
	if err != nil {
		return err
	}
	err = d.view(func(from *bolt.Tx) error {
		return db.Update(func(to *bolt.Tx) error { return fill(from, to) })
	})
	if err = errors.Join(err, db.Close(), d.close()); err != nil {
		return err
	}
	return d.store.install(temp, d.store.path(d.name))
}
