package engine

import (
	"errors"
	"os"
	"path/filepath"
	"testing"
)

func TestDraftsReplaceEverythingOrNothing(t *testing.T) {
	dir := t.TempDir()
	write := func(text string, fault error) error {
		var ds drafts
		defer ds.discard()
		err := errors.Join(ds.addFile(filepath.Join(dir, "file"), []byte(text)), ds.addFolder(filepath.Join(dir, "folder"), func(temp string) error {
			return errors.Join(os.WriteFile(filepath.Join(temp, text), nil, 0o666), fault)
		}))
		if err != nil {
			return err
		}
		return ds.publish()
	}
	for _, c := range []struct {
		text, want string
		fault      error
	}{{"first", "first", nil}, {"second", "first", errors.New("the disk is full")}, {"third", "third", nil}} {
		if err := write(c.text, c.fault); !errors.Is(err, c.fault) {
			t.Fatal(err)
		}
		file, _ := os.ReadFile(filepath.Join(dir, "file"))
		all, _ := os.ReadDir(dir)
		inside, _ := os.ReadDir(filepath.Join(dir, "folder"))
		if string(file) != c.want || len(all) != 2 || len(inside) != 1 || inside[0].Name() != c.want {
			t.Errorf("after the %s write: %q in %v, and %v in the folder", c.text, file, all, inside)
		}
	}
}
