package cache

import (
	"encoding/binary"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"runtime/debug"
	"strings"
	"sync"
	"syscall"
	"time"

	"github.com/cespare/xxhash/v2"
	"github.com/gofrs/flock"
	bolt "go.etcd.io/bbolt"
	bolterr "go.etcd.io/bbolt/errors"
)

// lease is how long a database stays open. bbolt's lock is exclusive, so a
// process that kept it for a whole run would shut every other one out.
const lease = 50 * time.Millisecond

// A database is a bbolt file that is opened in short leases, and whose writers
// share commits.
type database struct {
	store        *Store
	name, remedy string
	// pause is the least time between two commits, for writers that do not hold up work.
	pause time.Duration

	open sync.RWMutex // held for reading by each transaction
	db   *bolt.DB
	lock *flock.Flock
	// broken is why the file could not be opened. A panic in bbolt's Open leaves
	// the file locked, so there is no second try.
	broken error

	mu      sync.Mutex
	pending *batch
	commit  sync.Mutex
	last    time.Time // of the latest commit
}

// A batch is the writes that one transaction commits.
type batch struct {
	writes []func(*bolt.Tx) error
	once   sync.Once
	err    error
}

func (d *database) view(read func(*bolt.Tx) error) error {
	return d.with(func(db *bolt.DB) error { return db.View(read) })
}

// update returns once the write is durable. Writes that arrive while a commit
// is under way form the next batch.
func (d *database) update(write func(*bolt.Tx) error) error {
	b := d.enqueue(write)
	b.once.Do(func() {
		d.commit.Lock()
		defer d.commit.Unlock()
		time.Sleep(time.Until(d.last.Add(d.pause)))
		defer func() { d.last = time.Now() }()
		d.mu.Lock()
		d.pending = nil
		d.mu.Unlock()
		b.err = d.with(func(db *bolt.DB) error { return db.Update(b.apply(d.store)) })
	})
	return b.err
}

func (b *batch) apply(s *Store) func(*bolt.Tx) error {
	return func(tx *bolt.Tx) error {
		for _, write := range b.writes {
			if err := write(tx); err != nil {
				return err
			}
		}
		return s.opts.Fault()
	}
}

// enqueue adds a write to the next commit, at the latest that of close.
func (d *database) enqueue(write func(*bolt.Tx) error) *batch {
	d.mu.Lock()
	defer d.mu.Unlock()
	if d.pending == nil {
		d.pending = &batch{}
	}
	d.pending.writes = append(d.pending.writes, write)
	return d.pending
}

func (d *database) close() error {
	d.mu.Lock()
	pending := d.pending != nil
	d.mu.Unlock()
	var err error
	if pending {
		err = d.update(func(*bolt.Tx) error { return nil })
	}
	return errors.Join(err, d.release())
}

func (d *database) with(use func(*bolt.DB) error) error {
	for {
		d.open.RLock()
		if d.db != nil {
			defer d.open.RUnlock()
			return d.guard(func() error { return use(d.db) })
		}
		d.open.RUnlock()
		if err := d.acquire(); err != nil {
			return err
		}
	}
}

// guard turns the ways in which bbolt meets a damaged file, which include
// panics and memory faults, into an error that says what to do.
func (d *database) guard(use func() error) (err error) {
	defer debug.SetPanicOnFault(debug.SetPanicOnFault(true))
	defer func() {
		if p := recover(); p != nil {
			err = d.damaged(p)
		}
	}()
	if err = use(); errors.Is(err, bolterr.ErrIncompatibleValue) {
		return d.damaged(err)
	}
	return err
}

func (d *database) damaged(cause any) error {
	return fmt.Errorf("%s is damaged (%v): %s", d.store.path(d.name), cause, d.remedy)
}

func (d *database) acquire() error {
	d.open.Lock()
	defer d.open.Unlock()
	if d.db != nil || d.broken != nil {
		return d.broken
	}
	defer time.AfterFunc(patience, func() {
		d.store.opts.Notify("waiting for another command to let go of " + d.store.path(d.name))
	}).Stop()
	// A waiter holds the turnstile, so the last holder cannot slip back in ahead of it.
	turnstile := flock.New(d.store.path("locks", d.name+".turn"))
	if err := turnstile.Lock(); err != nil {
		return err
	}
	d.lock = flock.New(d.store.path("locks", d.name))
	err := errors.Join(d.lock.Lock(), turnstile.Unlock())
	if err == nil {
		d.broken = d.guard(d.openFile)
		err = d.broken
	}
	if err != nil {
		return errors.Join(err, d.lock.Unlock())
	}
	time.AfterFunc(lease, func() { _ = d.release() })
	return nil
}

// boltOptions maps enough at once that growth seldom needs a new mapping, which
// would wait for every reader.
var boltOptions = &bolt.Options{Timeout: patience, FreelistType: bolt.FreelistMapType, InitialMmapSize: 1 << 24}

func (d *database) openFile() error {
	path := d.store.path(d.name)
	switch info, err := os.Stat(path); {
	case errors.Is(err, fs.ErrNotExist):
		if err := d.createFile(path); err != nil {
			return err
		}
	case err != nil:
		return err
	case info.Size() < int64(4*os.Getpagesize()):
		return d.damaged("it is cut short")
	}
	db, err := bolt.Open(path, 0o666, boltOptions)
	if err == nil {
		// By default the file grows to the size of the mapping.
		db.AllocSize = 1 << 18
		d.db = db
		return nil
	}
	if errors.Is(err, bolterr.ErrTimeout) {
		return fmt.Errorf("another program has %s open", path)
	}
	if errors.As(err, new(syscall.Errno)) {
		return err
	}
	return d.damaged(err)
}

// createFile makes the database under another name first, so that a kill cannot
// leave half of one.
func (d *database) createFile(path string) error {
	temp, err := d.store.writeTemp(strings.NewReader(""))
	if err != nil {
		return err
	}
	db, err := bolt.Open(temp, 0o666, nil)
	if err == nil {
		err = db.Close()
	}
	if err != nil {
		return errors.Join(err, os.Remove(temp))
	}
	return d.store.install(temp, path)
}

func (d *database) release() error {
	d.open.Lock()
	defer d.open.Unlock()
	if d.db == nil {
		return nil
	}
	err := errors.Join(d.db.Close(), d.lock.Unlock())
	d.db = nil
	return err
}

// A bucket is a bbolt bucket whose values carry a checksum, which bbolt's own
// data pages lack.
type bucket string

func checksum(key, value []byte) uint64 { return xxhash.Sum64(key) ^ xxhash.Sum64(value) }

func (b bucket) put(tx *bolt.Tx, key, value []byte) error {
	in, err := tx.CreateBucketIfNotExists([]byte(b))
	if err != nil {
		return err
	}
	sealed := append(make([]byte, 0, len(value)+8), value...)
	return in.Put(key, binary.LittleEndian.AppendUint64(sealed, checksum(key, value)))
}

// get returns nil for a missing key. The bytes are valid until the transaction ends.
func (b bucket) get(tx *bolt.Tx, key []byte) ([]byte, error) {
	if in := tx.Bucket([]byte(b)); in != nil {
		if sealed := in.Get(key); sealed != nil {
			return unseal(key, sealed)
		}
	}
	return nil, nil
}

func unseal(key, sealed []byte) ([]byte, error) {
	n := len(sealed) - 8
	if n < 0 || binary.LittleEndian.Uint64(sealed[n:]) != checksum(key, sealed[:n]) {
		return nil, ErrDamaged
	}
	return sealed[:n], nil
}

// each visits every entry; value is nil for a damaged one.
func (b bucket) each(tx *bolt.Tx, visit func(key, value []byte) error) error {
	in := tx.Bucket([]byte(b))
	if in == nil {
		return nil
	}
	return in.ForEach(func(key, sealed []byte) error {
		value, _ := unseal(key, sealed)
		return visit(key, value)
	})
}
