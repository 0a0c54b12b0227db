//go:build unix

package cache

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"

	"golang.org/x/sys/unix"
)

// stat fills in the stamp and type of the file called name in dir, which may be nil.
func (f *inputFile) stat(dir *os.File, name string) error {
	fd, folder := unix.AT_FDCWD, ""
	if dir != nil {
		fd, folder = int(dir.Fd()), dir.Name()
	}
	var st unix.Stat_t
	err := unix.Fstatat(fd, name, &st, 0)
	for errors.Is(err, unix.EINTR) {
		err = unix.Fstatat(fd, name, &st, 0)
	}
	if err != nil {
		return &fs.PathError{Op: "stat", Path: filepath.Join(folder, name), Err: err}
	}
	f.stamp = stamp{st.Size, int64(st.Ino), st.Mtim.Nano(), st.Ctim.Nano()}
	switch st.Mode & unix.S_IFMT {
	case unix.S_IFREG:
	case unix.S_IFDIR:
		f.mode = fs.ModeDir
	default:
		f.mode = fs.ModeIrregular
	}
	return nil
}
