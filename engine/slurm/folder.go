package slurm

import (
	"fmt"
	"io"
	"net"
	"os"
	"path/filepath"
	"slices"
	"strconv"

	"colieeflow/cache"
	"colieeflow/engine"
)

// A Folder holds all that one job array reads and writes.
//
//	tasks       the digest of each task's input, written once all inputs are there
//	DIGEST      an input or a result, named by its SHA-256
//	job.sh      the script
//	N.outcome   how task N ended, if it got so far
type Folder string

// Path returns a path in the folder.
func (f Folder) Path(elems ...string) string {
	return filepath.Join(string(f), filepath.Join(elems...))
}

func (f Folder) file(digest cache.Digest) string { return f.Path(digest.String()) }

func (f Folder) outcome(task int) string { return f.Path(strconv.Itoa(task) + ".outcome") }

// Put stores a file under its digest.
func (f Folder) Put(data []byte) (cache.Digest, error) {
	digest := cache.Sum(data)
	return digest, Write(f.file(digest), data)
}

// Get reads and checks a stored file.
func (f Folder) Get(digest cache.Digest) ([]byte, error) {
	data, err := os.ReadFile(f.file(digest))
	if err == nil && cache.Sum(data) != digest {
		err = fmt.Errorf("%s is damaged: its content has changed", f.file(digest))
	}
	return data, err
}

// SetTasks gives each task its input, which has been Put.
func (f Folder) SetTasks(inputs []cache.Digest) error { return WriteMessage(f.Path("tasks"), inputs) }

func (f Folder) tasks() (inputs []cache.Digest, err error) {
	err = ReadMessage(f.Path("tasks"), &inputs)
	return inputs, err
}

// Remove deletes the folder. What a dying job keeps from being deleted is
// harmless, since without its list of tasks the folder is never followed.
func (f Folder) Remove() {
	_ = os.Remove(f.Path("tasks"))
	_ = os.RemoveAll(string(f))
}

// Ready reports whether the folder has its tasks.
func (f Folder) Ready() bool {
	_, err := f.tasks()
	return err == nil
}

// WriteMessage is Write for a value.
func WriteMessage(path string, v any) error {
	data, err := engine.Marshal(v)
	if err != nil {
		return err
	}
	return Write(path, data)
}

// ReadMessage reads what WriteMessage wrote.
func ReadMessage(path string, v any) error {
	data, err := os.ReadFile(path)
	if err != nil {
		return err
	}
	if err := engine.Unmarshal(data, v); err != nil {
		return fmt.Errorf("%s is damaged: %w", path, err)
	}
	return nil
}

// Write makes a file that another machine sees whole or not at all.
func Write(path string, parts ...[]byte) error {
	content := net.Buffers(slices.Clone(parts))
	return install(path, &content, 0o666)
}

// Copy is Write for the content of a file, whose permissions it keeps.
func Copy(from, to string) error {
	f, err := os.Open(from)
	if err != nil {
		return err
	}
	defer f.Close()
	info, err := f.Stat()
	if err != nil {
		return err
	}
	return install(to, f, info.Mode().Perm())
}

func install(path string, content io.Reader, mode os.FileMode) error {
	if err := os.MkdirAll(filepath.Dir(path), 0o777); err != nil {
		return err
	}
	return engine.WriteDurably(path, mode, func(w io.Writer) error {
		_, err := io.Copy(w, content)
		return err
	})
}
