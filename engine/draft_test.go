package engine

import (
	"errors"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"testing/iotest"
)

func TestDraftsReplaceEverythingOrNothing(t *testing.T) {
	dir := t.TempDir()
	write := func(text string, fault error) error {
		var ds drafts
		defer ds.discard()
		err := errors.Join(ds.addFile(filepath.Join(dir, "file"), writing([]byte(text))), ds.addFolder(filepath.Join(dir, "folder"), func(temp string) error {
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

func TestAFileIsReplacedOnlyWhenItDiffers(t *testing.T) {
	path, long := filepath.Join(t.TempDir(), "file"), strings.Repeat("0123456789", 10_000)
	var before os.FileInfo
	texts := []string{"", "", long, long, long + "x", long + "y", long, long[:70_000], "x" + long, ""}
	for i, text := range texts {
		var ds drafts
		err := ds.addFile(path, func(w io.Writer) error {
			_, err := io.Copy(w, iotest.HalfReader(strings.NewReader(text)))
			return err
		})
		if err := errors.Join(err, ds.publish()); err != nil {
			t.Fatal(err)
		}
		got, _ := os.ReadFile(path)
		after, err := os.Stat(path)
		if err != nil || string(got) != text || i > 0 && os.SameFile(before, after) != (text == texts[i-1]) {
			t.Errorf("write %d left %d bytes of %d, or the wrong file (%v)", i, len(got), len(text), err)
		}
		before = after
	}
}
