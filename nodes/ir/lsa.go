package ir

import (
	"fmt"
	"io"

	"colieeflow/nodes/internal/lex"
)

// LSA is a fitted latent semantic space: a vector for each known term.
type LSA struct {
	// Space is a digest of the other fields.
	Space   string
	Options lex.Options
	Dim     int
	Terms   []uint64 `cbor:"-"`
	// Vectors holds a row for each term, with the term's IDF multiplied in.
	Vectors []float32 `cbor:"-"`
}

// Bulk implements engine.Bulky.
func (m *LSA) Bulk() []any { return []any{&m.Terms, &m.Vectors} }

// Show prints the size of the space.
func (m LSA) Show(w io.Writer) error {
	_, err := fmt.Fprintf(w, "%d terms, %d dimensions, space %s\n", len(m.Terms), m.Dim, m.Space)
	return err
}
