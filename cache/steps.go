package cache

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"net"
	"os"
	"slices"

	"github.com/cespare/xxhash/v2"
	"github.com/fxamacker/cbor/v2"
	bolt "go.etcd.io/bbolt"
)

// maxInline is the size up to which a value is kept in bbolt, where a huge one
// would slow every write to its page.
const maxInline = 64 << 10

const (
	recordBucket bucket = "records"
	valueBucket  bucket = "values"
)

// A Record says that the step with a manifest made the value with a digest.
type Record struct {
	_        struct{} `cbor:",toarray"`
	Manifest string
	Digest   Digest
	Size     int64
	Notes    []string
	// Name is what the step was called when it ran. It explains later reruns.
	Name string
	// Made is in nanoseconds since 1970.
	Made int64
	// Seconds is how long the step took.
	Seconds float64
}

// probe looks for a manifest among the records that share its hash, which sit
// side by side. Without a match it returns the key at which to put one.
func (s *Store) probe(tx *bolt.Tx, manifest string) (key []byte, found *Record) {
	hash := xxhash.Sum64String(manifest)
	if s.opts.HashBits > 0 {
		hash >>= 64 - s.opts.HashBits
	}
	prefix := binary.BigEndian.AppendUint64(nil, hash)
	var next uint32
	var damaged []byte
	if in := tx.Bucket([]byte(recordBucket)); in != nil {
		c := in.Cursor()
		for key, sealed := c.Seek(prefix); bytes.HasPrefix(key, prefix); key, sealed = c.Next() {
			value, _ := unseal(key, sealed)
			switch r := decodeRecord(value); {
			case r == nil:
				damaged = key
			case r.Manifest == manifest:
				return key, r
			}
			next = binary.BigEndian.Uint32(key[len(prefix):]) + 1
		}
	}
	if damaged == nil {
		return binary.BigEndian.AppendUint32(prefix, next), nil
	}
	if tx.Writable() {
		s.opts.Notify("replaced a damaged record in " + s.path(s.steps.name))
	}
	return damaged, nil
}

func decodeRecord(value []byte) *Record {
	var r Record
	if lenient.Unmarshal(value, &r) != nil {
		return nil
	}
	return &r
}

// lenient reads back any string that was written: file names and notes need
// not be UTF-8.
var lenient, _ = cbor.DecOptions{UTF8: cbor.UTF8DecodeInvalid}.DecMode()

// Lookup returns the record with the manifest, or nil.
func (s *Store) Lookup(manifest string) (found *Record, err error) {
	err = s.steps.view(func(tx *bolt.Tx) error {
		_, found = s.probe(tx, manifest)
		return nil
	})
	return found, err
}

// Put stores a value, given in parts, and then its record. Both are durable
// when it returns.
func (s *Store) Put(r *Record, parts [][]byte) error {
	encoded, err := cbor.Marshal(r)
	if err != nil {
		return err
	}
	if r.Size > maxInline {
		if err := s.putValueFile(r, parts); err != nil {
			return err
		}
	}
	return s.steps.update(func(tx *bolt.Tx) error {
		if r.Size <= maxInline {
			if err := valueBucket.put(tx, r.Digest[:], slices.Concat(parts...)); err != nil {
				return err
			}
		}
		key, _ := s.probe(tx, r.Manifest)
		return recordBucket.put(tx, slices.Clone(key), encoded)
	})
}

func (s *Store) putValueFile(r *Record, parts [][]byte) error {
	path := s.path("values", r.Digest.String())
	if info, err := os.Stat(path); err == nil && info.Size() == r.Size {
		return nil
	}
	content := net.Buffers(slices.Clone(parts))
	temp, err := s.writeTemp(&content)
	if err != nil {
		return err
	}
	return s.install(temp, path)
}

// Value returns a record's value, checked against its digest. The error wraps
// ErrDamaged when running the step again will mend the fault.
func (s *Store) Value(r *Record) (data []byte, err error) {
	if r.Size > maxInline {
		path := s.path("values", r.Digest.String())
		data, err = os.ReadFile(path)
		return data, verdict(path, r.Digest, Sum(data), err)
	}
	err = s.steps.view(func(tx *bolt.Tx) error {
		stored, _ := valueBucket.get(tx, r.Digest[:])
		if data = slices.Clone(stored); Sum(data) != r.Digest {
			return fmt.Errorf("a value in %s is %w", s.path(s.steps.name), ErrDamaged)
		}
		return nil
	})
	return data, err
}

// Records returns every record that can be read.
func (s *Store) Records() (records []*Record, err error) {
	err = s.steps.view(func(tx *bolt.Tx) error {
		return recordBucket.each(tx, func(_, value []byte) error {
			if r := decodeRecord(value); r != nil {
				records = append(records, r)
			}
			return nil
		})
	})
	return records, err
}
