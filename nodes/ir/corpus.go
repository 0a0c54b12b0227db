package ir

import (
	"fmt"
	"io"
)

// Corpus is a collection as numbered word stems, with their statistics.
type Corpus struct {
	// Terms holds the hash of each stem, and IDF its weight.
	Terms []uint64  `cbor:"-"`
	IDF   []float32 `cbor:"-"`
	Texts []Stems
}

// Stems is one text, without its function words.
type Stems struct {
	ID    string
	Words []uint32 `cbor:"-"`
	// Cues holds, in order, the places in Words at which the text cites a case
	// or opens a quotation.
	Cues []uint32 `cbor:"-"`
}

func (s Stems) id() string { return s.ID }

// Find returns a text.
func (c Corpus) Find(id string) (Stems, bool) { return find(c.Texts, id) }

// Bulk implements engine.Bulky.
func (c *Corpus) Bulk() []any {
	fields := []any{&c.Terms, &c.IDF}
	for i := range c.Texts {
		fields = append(fields, &c.Texts[i].Words, &c.Texts[i].Cues)
	}
	return fields
}

// Show prints the size of the corpus.
func (c Corpus) Show(w io.Writer) error {
	words := 0
	for _, text := range c.Texts {
		words += len(text.Words)
	}
	_, err := fmt.Fprintf(w, "%d texts, %d words, %d distinct stems\n", len(c.Texts), words, len(c.Terms))
	return err
}
