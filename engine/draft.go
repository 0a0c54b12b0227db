package engine

import (
	"bufio"
	"cmp"
	"crypto/rand"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
)

// WriteFile makes a file appear whole or not at all. A file that already has the
// content keeps its time.
func WriteFile(path string, content []byte) error {
	var drafts drafts
	defer drafts.discard()
	if err := drafts.addFile(path, writing(content)); err != nil {
		return err
	}
	return drafts.publish()
}

// WriteDurably makes a file appear whole or not at all, even if the machine crashes.
// Its folder must exist.
func WriteDurably(path string, mode fs.FileMode, write func(io.Writer) error) error {
	var drafts drafts
	defer drafts.discard()
	f, err := os.OpenFile(drafts.name(path, false), os.O_WRONLY|os.O_CREATE, mode)
	if err != nil {
		return err
	}
	if err := errors.Join(write(f), f.Sync(), f.Close()); err != nil {
		return err
	}
	return drafts.publish()
}

func writing(content []byte) func(io.Writer) error {
	return func(w io.Writer) error {
		_, err := w.Write(content)
		return err
	}
}

// A draft is a file or a folder that waits under a hidden name beside its path.
type draft struct {
	temp, path string
	folder     bool
}

// drafts are published together, so that a full disk cannot leave the outputs of
// two different commands side by side.
type drafts []draft

func (ds *drafts) name(path string, folder bool) (temp string) {
	temp = filepath.Join(filepath.Dir(path), ".partial-"+rand.Text())
	*ds = append(*ds, draft{temp, path, folder})
	return temp
}

func (ds *drafts) start(path string, folder bool) (temp string, err error) {
	return ds.name(path, folder), os.MkdirAll(filepath.Dir(path), 0o777)
}

// addFile drafts what write writes, unless the file already holds just that.
func (ds *drafts) addFile(path string, write func(io.Writer) error) error {
	r := &revision{drafts: ds, path: path}
	if old, err := os.Open(path); err == nil {
		defer old.Close()
		r.old = old
	}
	buffered := bufio.NewWriterSize(r, 32<<10)
	err := write(buffered)
	if err == nil {
		err = buffered.Flush()
	}
	if err == nil {
		err = r.end()
	}
	if r.fresh != nil {
		err = cmp.Or(err, r.fresh.Close())
	}
	// The hidden name would mean nothing to the user.
	if pe, ok := errors.AsType[*fs.PathError](err); ok && pe.Path == r.temp {
		pe.Path = path
	}
	return err
}

func (ds *drafts) addFolder(path string, fill func(dir string) error) error {
	temp, err := ds.start(path, true)
	if err == nil {
		err = os.Mkdir(temp, 0o777)
	}
	if err != nil {
		return err
	}
	return fill(temp)
}

func (ds *drafts) publish() error {
	for _, d := range slices.Clone(*ds) {
		if d.folder {
			// The old folder steps aside whole: a kill must not leave half of it.
			old := draft{temp: d.temp + "-old"}
			*ds = append(*ds, old)
			if err := os.Rename(d.path, old.temp); err != nil && !errors.Is(err, fs.ErrNotExist) {
				return err
			}
		}
		if err := os.Rename(d.temp, d.path); err != nil {
			return err
		}
	}
	return nil
}

func (ds *drafts) discard() {
	for _, d := range *ds {
		_ = os.RemoveAll(d.temp) // what stays is hidden, and harms nothing
	}
}
