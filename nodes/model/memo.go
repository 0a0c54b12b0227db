package model

import (
	"crypto/sha256"
	"encoding/binary"
	"io"

	"colieeflow/cache"
)

// protocolLabel starts every key. Answers outlive the program, so a change to
// the keys or to the stored form needs a new label, and loses every answer.
const protocolLabel = "colieeflow model call 1"

// digestOf hashes a list of strings, so that no two lists collide.
func digestOf(parts ...string) cache.Digest {
	h := sha256.New()
	var size [8]byte
	for _, part := range parts {
		binary.LittleEndian.PutUint64(size[:], uint64(len(part)))
		h.Write(size[:])
		_, _ = io.WriteString(h, part) // a hash takes every write
	}
	return cache.Digest(h.Sum(nil))
}

// An item is one call.
type item struct {
	id string
	// value is what is sent, and digest stands for it in the key.
	value  any
	digest cache.Digest
	tokens int // an estimate
}

// An answer is what is stored for an item.
type answer struct {
	Usage
	payload []byte // nil for an item that failed
}

func (a answer) encode() []byte {
	stored := make([]byte, 0, len(a.payload)+8)
	for _, n := range []int{a.Tokens, a.OutputTokens, a.Cut} {
		stored = binary.AppendUvarint(stored, uint64(max(n, 0)))
	}
	return append(stored, a.payload...)
}

func decodeAnswer(stored []byte) (a answer) {
	for _, n := range []*int{&a.Tokens, &a.OutputTokens, &a.Cut} {
		value, size := binary.Uvarint(stored)
		*n, stored = int(value), stored[size:]
	}
	a.payload = stored
	return a
}
