package cache

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"
)

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func open(t *testing.T, dir string, opts Options) *Store {
	t.Helper()
	s, err := Open(t.Context(), dir, opts)
	check(t, err)
	t.Cleanup(func() { check(t, s.Close()) })
	return s
}

func put(t *testing.T, s *Store, manifest, value string) {
	t.Helper()
	check(t, s.Put(&Record{Manifest: manifest, Digest: Sum([]byte(value)), Size: int64(len(value))}, [][]byte{[]byte(value)}))
}

// get returns "" for a miss.
func get(t *testing.T, s *Store, manifest string) string {
	t.Helper()
	r, err := s.Lookup(manifest)
	if check(t, err); r == nil {
		return ""
	}
	value, err := s.Value(r)
	check(t, err)
	return string(value)
}

func texts(list ...string) (out [][]byte) {
	for _, text := range list {
		out = append(out, []byte(text))
	}
	return out
}

var large = strings.Repeat("x", maxInline)

func TestCollidingRecordsSitSideBySide(t *testing.T) {
	s := open(t, t.TempDir(), Options{HashBits: 4})
	for i := range 50 {
		put(t, s, fmt.Sprint("step ", i), fmt.Sprint("value ", i))
	}
	for i := range 50 {
		if got := get(t, s, fmt.Sprint("step ", i)); got != fmt.Sprint("value ", i) {
			t.Fatalf("step %d has %q", i, got)
		}
	}
	if got := get(t, s, "step 50"); got != "" {
		t.Fatalf("a step that was never stored has %q", got)
	}
}

func TestTheFirstAnswerWinsAcrossStores(t *testing.T) {
	dir := t.TempDir()
	winners := make([]string, 8)
	var wg sync.WaitGroup
	for i := range winners {
		s := open(t, dir, Options{})
		wg.Go(func() {
			got, err := s.PutAnswers(texts("question"), texts(fmt.Sprint("answer ", i)))
			if winners[i] = string(got[0]); err != nil {
				t.Error(err)
			}
		})
	}
	wg.Wait()
	got, err := open(t, dir, Options{}).Answers(texts("question", "another"))
	check(t, err)
	for _, winner := range winners {
		if winner != string(got[0]) || got[1] != nil {
			t.Fatalf("the stores saw %q, and %q is stored", winners, got)
		}
	}
}

func TestPruneKeepsAnswersAndWhatIsStillNeeded(t *testing.T) {
	s := open(t, t.TempDir(), Options{Alone: true})
	for manifest, value := range map[string]string{"keep 1": large + "a", "drop 1": large + "a", "drop 2": large + "b", "keep 2": "c", "drop 3": "d"} {
		put(t, s, manifest, value)
	}
	_, err := s.PutAnswers(texts("question"), texts("answer"))
	check(t, err)
	weights, err := s.PutAnswerFile(strings.NewReader("weights"))
	check(t, err)

	check(t, s.Prune(func(r *Record) bool { return strings.HasPrefix(r.Manifest, "drop") }))
	files, _ := os.ReadDir(s.path("values"))
	usage, err := s.Usage()
	check(t, err)
	if _, err := s.AnswerFile(weights); err != nil || len(files) != 1 || usage.Steps != 2 || usage.Answers != 1 ||
		get(t, s, "keep 1") != large+"a" || get(t, s, "keep 2") != "c" || get(t, s, "drop 3") != "" {
		t.Fatalf("after pruning: %d files, %+v, %v", len(files), usage, err)
	}

	check(t, s.PruneAnswers())
	got, err := s.Answers(texts("question"))
	if _, fileErr := s.AnswerFile(weights); err != nil || got[0] != nil || !errors.Is(fileErr, ErrDamaged) {
		t.Fatalf("answers remain: %q, %v, %v", got, err, fileErr)
	}
}

func TestPruningWaitsForRuns(t *testing.T) {
	dir := t.TempDir()
	open(t, dir, Options{})
	ctx, cancel := context.WithTimeout(t.Context(), 50*time.Millisecond)
	defer cancel()
	if _, err := Open(ctx, dir, Options{Alone: true}); !errors.Is(err, context.DeadlineExceeded) {
		t.Fatalf("got %v", err)
	}
}

func TestOpenRefusesWhatItCannotSafelyUse(t *testing.T) {
	for file, want := range map[string]string{"FORMAT": "has format 99", "thesis.tex": "is not a cache"} {
		dir := t.TempDir()
		check(t, os.WriteFile(filepath.Join(dir, file), []byte("99\n"), 0o666))
		if _, err := Open(t.Context(), dir, Options{}); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v", file, err)
		}
	}
}

func TestADamagedAnswerIsNeverReturned(t *testing.T) {
	var notices []string
	s := open(t, t.TempDir(), Options{Notify: func(m string) { notices = append(notices, m) }})
	_, err := s.PutAnswers(texts("question"), texts("Answer: Yes"))
	check(t, errors.Join(err, s.answers.release()))
	content, err := os.ReadFile(s.path("answers.db"))
	check(t, errors.Join(err, os.WriteFile(s.path("answers.db"), bytes.ReplaceAll(content, []byte("Yes"), []byte("No!")), 0o666)))

	got, err := s.Answers(texts("question"))
	if faults := s.Check(); err != nil || got[0] != nil || len(notices) != 1 || len(faults) != 1 {
		t.Fatalf("got %q, %v; notices %q; faults %v", got, err, notices, faults)
	}
}

func TestALockHasOneHolder(t *testing.T) {
	s := open(t, t.TempDir(), Options{})
	unlock, err := s.Lock(t.Context(), "name")
	check(t, err)
	if second, err := s.TryLock("name"); second != nil || err != nil {
		t.Fatalf("a held lock was taken again, or %v", err)
	}
	unlock()
	if unlock, err = s.TryLock("name"); unlock == nil {
		t.Fatalf("a free lock was refused: %v", err)
	}
	unlock()
}
