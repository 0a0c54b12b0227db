package cache

import (
	"bytes"
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func storeWith(t *testing.T, key, value string) *Store {
	t.Helper()
	s, err := Open(t.Context(), t.TempDir(), Options{})
	if err == nil {
		t.Cleanup(func() { _ = s.Close() })
		_, err = s.PutAnswers([][]byte{[]byte(key)}, [][]byte{[]byte(value)})
	}
	if err != nil {
		t.Fatal(err)
	}
	return s
}

func importBytes(t *testing.T, s *Store, data []byte) (Moved, error) {
	path := filepath.Join(t.TempDir(), "export.zip")
	if err := os.WriteFile(path, data, 0o666); err != nil {
		t.Fatal(err)
	}
	archive, err := OpenExport(path)
	if err != nil {
		return Moved{}, err
	}
	defer archive.Close()
	return s.Import(archive)
}

func TestImportKeepsWhatIsThereAndRefusesDamage(t *testing.T) {
	from := storeWith(t, "commit", "the cluster's")
	if _, err := from.PutAnswerFile(strings.NewReader("some weights")); err != nil {
		t.Fatal(err)
	}
	var export bytes.Buffer
	if _, err := from.Export(&export, nil); err != nil {
		t.Fatal(err)
	}
	answer := func(s *Store) string {
		values, _ := s.Answers([][]byte{[]byte("commit")})
		return string(values[0])
	}
	laptop := storeWith(t, "commit", "the laptop's")
	if moved, err := importBytes(t, laptop, export.Bytes()); err != nil || moved != (Moved{1, 1, 1}) || answer(laptop) != "the laptop's" {
		t.Errorf("moved %+v, %v, and the answer is %q", moved, err, answer(laptop))
	}
	for name, data := range map[string][]byte{
		"cut":     export.Bytes()[:export.Len()/2],
		"answer":  bytes.Replace(export.Bytes(), []byte("cluster"), []byte("clutter"), 1),
		"weights": bytes.Replace(export.Bytes(), []byte("weights"), []byte("heights"), 1),
	} {
		s := storeWith(t, "other", "answer")
		if _, err := importBytes(t, s, data); !errors.Is(err, ErrBadExport) || answer(s) != "" {
			t.Errorf("%s: %v, and the answer is %q", name, err, answer(s))
		}
	}
}

func TestDetachedStoreOpensNoDatabase(t *testing.T) {
	s, err := OpenDetached(t.Context(), t.TempDir(), storeWith(t, "key", "value"))
	if err != nil {
		t.Fatal(err)
	}
	_, hashErr := s.HashPath("store.go")
	values, err := s.PutAnswers([][]byte{[]byte("key")}, [][]byte{[]byte("later")})
	if err := errors.Join(hashErr, err, s.Close()); err != nil || string(values[0]) != "value" {
		t.Fatal(values, err)
	}
	if databases, _ := filepath.Glob(s.path("*.db")); databases != nil {
		t.Errorf("it made %v", databases)
	}
}
