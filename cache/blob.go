package cache

import (
	"bufio"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
)

// writeTemp writes and syncs a file in tmp/.
func (s *Store) writeTemp(content io.WriterTo) (path string, err error) {
	if err := s.opts.Fault(); err != nil {
		return "", err
	}
	// os.CreateTemp would ignore the umask and so keep a group from sharing the cache.
	f, err := os.Create(s.TempName())
	if err != nil {
		return "", err
	}
	w := bufio.NewWriterSize(f, 1<<18)
	if _, err = content.WriteTo(w); err == nil {
		err = errors.Join(w.Flush(), s.opts.Fault(), f.Sync())
	}
	if err = errors.Join(err, f.Close()); err != nil {
		return "", errors.Join(err, os.Remove(f.Name()))
	}
	return f.Name(), nil
}

// install gives a synced file its final name, durably.
func (s *Store) install(temp, path string) error {
	dir := filepath.Dir(path)
	err := errors.Join(s.opts.Fault(), os.MkdirAll(dir, 0o777))
	if err == nil {
		err = os.Rename(temp, path)
	}
	if err != nil {
		return errors.Join(err, os.Remove(temp))
	}
	if runtime.GOOS == "windows" { // which cannot sync a folder
		return nil
	}
	f, err := os.Open(dir)
	if err != nil {
		return err
	}
	return errors.Join(s.opts.Fault(), f.Sync(), f.Close())
}

// hashFile returns the digest of a file's content.
func hashFile(path string) (Digest, error) {
	f, err := os.Open(path)
	if err != nil {
		return Digest{}, err
	}
	defer f.Close()
	h := sha256.New()
	buf := buffers.Get().(*[1 << 16]byte)
	defer buffers.Put(buf)
	// The wrapper hides the file's WriteTo, which would allocate a buffer of its own.
	_, err = io.CopyBuffer(h, struct{ io.Reader }{f}, buf[:])
	return Digest(h.Sum(nil)), err
}

// verdict judges the reading of a file named by its digest. It removes a
// damaged file, so that the next writer replaces it.
func verdict(path string, want, got Digest, err error) error {
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return fmt.Errorf("%s is %w: it is missing", path, ErrDamaged)
	case err != nil:
		return err
	case got != want:
		_ = os.Remove(path)
		return fmt.Errorf("%s is %w: its content has changed", path, ErrDamaged)
	}
	return nil
}
