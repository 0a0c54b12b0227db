package cache

import (
	"os"
	"path/filepath"
	"testing"
	"time"
)

func hash(t *testing.T, s *Store, path string) Digest {
	t.Helper()
	digest, err := s.HashPath(path)
	check(t, err)
	check(t, s.steps.close())
	return digest
}

func folder(t *testing.T, files map[string]string) string {
	dir := t.TempDir()
	for name, text := range files {
		path := filepath.Join(dir, name)
		check(t, os.MkdirAll(filepath.Dir(path), 0o777))
		check(t, os.WriteFile(path, []byte(text), 0o666))
	}
	return dir
}

func TestAFolderIsItsNamesAndContents(t *testing.T) {
	s := open(t, t.TempDir(), Options{})
	base := hash(t, s, folder(t, map[string]string{"a": "1", "sub/b": "2"}))
	same := folder(t, map[string]string{"a": "1", "sub/b": "2", "__pycache__/c": "3"})
	check(t, os.Symlink("nowhere", filepath.Join(same, ".#a")))
	check(t, os.Symlink("..", filepath.Join(same, "sub/loop")))
	if hash(t, s, same) != base {
		t.Error("an equal folder in another place differs")
	}
	for _, files := range []map[string]string{{"a": "2", "sub/b": "1"}, {"a": "1", "b": "2"}, {"a": "1"}, {"a": "1", "sub/b": "2", "c": ""}} {
		if hash(t, s, folder(t, files)) == base {
			t.Errorf("%v is taken for the original", files)
		}
	}
}

func TestSettledFilesAreTrustedUntilTheyChange(t *testing.T) {
	s := open(t, t.TempDir(), Options{})
	dir := folder(t, map[string]string{"a": "1", "b": "2", "b.c": "3", "c/d": "4"})
	stale := func() int {
		files, err := s.list(dir)
		check(t, err)
		unknown, err := s.recall(Sum([]byte(dir)), files)
		check(t, err)
		return len(unknown)
	}
	start := time.Now()
	before := hash(t, s, dir)
	if time.Since(start) < settle/2 && stale() != 4 {
		t.Fatal("files that had only just been written are trusted")
	}
	time.Sleep(settle + 50*time.Millisecond)
	if hash(t, s, dir); stale() != 0 || hash(t, s, dir) != before {
		t.Fatal("settled files are read again, or give another digest")
	}

	// An edit that keeps the size, the inode and the modification time.
	path := filepath.Join(dir, "b")
	info, err := os.Stat(path)
	check(t, err)
	check(t, os.WriteFile(path, []byte("9"), 0o666))
	check(t, os.Chtimes(path, info.ModTime(), info.ModTime()))
	if stale() != 1 || hash(t, s, dir) == before {
		t.Fatal("the edit was missed, or other files were read again")
	}
}
