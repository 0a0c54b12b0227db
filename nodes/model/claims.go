package model

import (
	"encoding/binary"
	"os"
	"path/filepath"
	"sync"

	"colieeflow/cache"
)

// claims marks the items that are being sent, so that steps and commands that
// want one item at once share a call. A claim is a kernel lock on one byte of an
// empty file, at an offset drawn from the key, and so ends with its process.
// Such locks do not exclude each other within a process; held does that.
type claims struct {
	mu   sync.Mutex
	file *os.File
	held map[int64]bool
}

func offsetOf(key cache.Digest) int64 { return int64(binary.LittleEndian.Uint64(key[:]) >> 2) }

// take claims what it can of a batch, and returns the rest as taken.
func (c *claims) take(store *cache.Store, keys []cache.Digest, batch []int) (mine, taken []int, err error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.file == nil {
		if c.file, err = os.OpenFile(filepath.Join(store.Dir(), "locks", "calls"), os.O_RDWR|os.O_CREATE, 0o666); err != nil {
			return nil, nil, err
		}
		c.held = map[int64]bool{}
	}
	for _, i := range batch {
		if at := offsetOf(keys[i]); !c.held[at] && lockByte(c.file, at) {
			c.held[at], mine = true, append(mine, i)
		} else {
			taken = append(taken, i)
		}
	}
	return mine, taken, nil
}

func (c *claims) release(keys []cache.Digest, mine []int) {
	c.mu.Lock()
	defer c.mu.Unlock()
	for _, i := range mine {
		delete(c.held, offsetOf(keys[i]))
		unlockByte(c.file, offsetOf(keys[i]))
	}
}

func (c *claims) close() error {
	if c.file == nil {
		return nil
	}
	file := c.file
	c.file = nil
	return file.Close()
}
