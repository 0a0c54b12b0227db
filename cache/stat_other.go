//go:build !unix

package cache

import (
	"math"
	"os"
	"path/filepath"
)

// stat fills in the stamp and type of the file called name in dir, which may be
// nil. With no change time to go by, the stamp never settles and the file is
// read on every run.
func (f *inputFile) stat(dir *os.File, name string) error {
	if dir != nil {
		name = filepath.Join(dir.Name(), name)
	}
	info, err := os.Stat(name)
	if err != nil {
		return err
	}
	f.stamp, f.mode = stamp{size: info.Size(), ctime: math.MaxInt64}, info.Mode().Type()
	return nil
}
