package cache

import (
	"bufio"
	"crypto/sha256"
	"fmt"
	"io"
	"slices"

	bolt "go.etcd.io/bbolt"
)

const answerBucket bucket = "answers"

// Answers returns the stored answer for each key, or nil where there is none.
// A key may have any length: its SHA-256 is what is stored.
func (s *Store) Answers(keys [][]byte) ([][]byte, error) {
	if s.detached != nil {
		return s.detached.Answers(keys)
	}
	sums, values := sumEach(keys), make([][]byte, len(keys))
	s.tracked.add(sums, nil)
	damaged := 0
	err := s.answers.view(func(tx *bolt.Tx) error {
		for i := range sums {
			stored, err := answerBucket.get(tx, sums[i][:])
			if err != nil {
				damaged++
			}
			values[i] = slices.Clone(stored)
		}
		return nil
	})
	if damaged > 0 {
		s.opts.Notify(fmt.Sprintf("%d answers in %s are damaged and will be asked for again", damaged, s.path(s.answers.name)))
	}
	return values, err
}

// PutAnswers stores answers and returns once they are durable. The first answer
// stored under a key wins, and is the one returned.
func (s *Store) PutAnswers(keys, values [][]byte) ([][]byte, error) {
	if s.detached != nil {
		return s.detached.PutAnswers(keys, values)
	}
	sums := sumEach(keys)
	s.tracked.add(sums, nil)
	return s.putAnswers(sums, values)
}

func (s *Store) putAnswers(sums []Digest, values [][]byte) ([][]byte, error) {
	winners := slices.Clone(values)
	return winners, s.answers.update(func(tx *bolt.Tx) error {
		for i := range sums {
			if stored, _ := answerBucket.get(tx, sums[i][:]); stored != nil {
				winners[i] = slices.Clone(stored)
			} else if err := answerBucket.put(tx, sums[i][:], values[i]); err != nil {
				return err
			}
		}
		return nil
	})
}

func sumEach(keys [][]byte) []Digest {
	sums := make([]Digest, len(keys))
	for i, key := range keys {
		sums[i] = sha256.Sum256(key)
	}
	return sums
}

// PutAnswerFile stores an answer too large for the database, such as weights.
func (s *Store) PutAnswerFile(content io.Reader) (Digest, error) {
	h := sha256.New()
	temp, err := s.writeTemp(bufio.NewReader(io.TeeReader(content, h)))
	if err != nil {
		return Digest{}, err
	}
	digest := Digest(h.Sum(nil))
	return digest, s.install(temp, s.path("answers", digest.String()))
}

// AnswerFile checks a stored file and returns its path. The error wraps
// ErrDamaged when the file is missing or has changed.
func (s *Store) AnswerFile(digest Digest) (string, error) {
	path := s.path("answers", digest.String())
	got, err := hashFile(path)
	if err == nil && got == digest {
		s.tracked.add(nil, []Digest{digest})
	}
	return path, verdict(path, digest, got, err)
}
