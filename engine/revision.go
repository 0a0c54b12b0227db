package engine

import (
	"bytes"
	"errors"
	"io"
	"os"
	"slices"
)

// A revision compares what is written with the old file, and starts a draft only at
// the first difference. Neither is ever held in memory.
type revision struct {
	*drafts
	path, temp string
	old, fresh *os.File
	same       int64 // bytes so far
	buffer     []byte
}

func (r *revision) Write(p []byte) (int, error) {
	if r.fresh == nil {
		if r.buffer = slices.Grow(r.buffer[:0], len(p)); r.old != nil {
			if n, _ := io.ReadFull(r.old, r.buffer[:len(p)]); bytes.Equal(r.buffer[:n], p) {
				r.same += int64(n)
				return n, nil
			}
		}
		if err := r.diverge(); err != nil {
			return 0, err
		}
	}
	return r.fresh.Write(p)
}

func (r *revision) diverge() (err error) {
	if r.temp, err = r.start(r.path, false); err == nil {
		r.fresh, err = os.Create(r.temp)
	}
	if err == nil && r.same > 0 {
		_, err = io.CopyN(r.fresh, io.NewSectionReader(r.old, 0, r.same), r.same)
	}
	return err
}

// end starts a draft if there was no old file, or it goes on.
func (r *revision) end() error {
	if r.fresh != nil {
		return nil
	}
	if r.old != nil {
		if _, err := r.old.Read(make([]byte, 1)); errors.Is(err, io.EOF) {
			return nil
		}
	}
	return r.diverge()
}
