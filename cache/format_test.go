package cache

import (
	"archive/zip"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

// The archive is a cache that a release of format 1 wrote. It is never made again.
func TestACacheOfFormat1IsRead(t *testing.T) {
	archive, err := zip.OpenReader("testdata/format1.zip")
	check(t, err)
	defer archive.Close()
	dir := t.TempDir()
	check(t, os.CopyFS(dir, archive))
	s := open(t, dir, Options{})
	answers, err := s.Answers(texts("a question"))
	check(t, err)
	if string(answers[0]) != "an answer" || get(t, s, "a small step") != "a value" || get(t, s, "a large step") != strings.Repeat("x", 70000) {
		t.Errorf("the answer %q or a step's value is not the stored one", answers[0])
	}
	_, err = s.AnswerFile(Sum([]byte("some weights")))
	check(t, err)
	if faults := s.Check(); len(faults) > 0 {
		t.Error(faults)
	}
}

func TestAFolderIsNotACacheBecauseItHasLocks(t *testing.T) {
	dir := t.TempDir()
	for _, name := range []string{"locks", "tmp", "thesis"} {
		check(t, os.Mkdir(filepath.Join(dir, name), 0o777))
	}
	if _, err := Open(t.Context(), dir, Options{Alone: true}); err == nil || !strings.Contains(err.Error(), "it holds thesis") {
		t.Errorf("got %v", err)
	}
}
