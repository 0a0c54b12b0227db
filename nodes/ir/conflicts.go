package ir

import (
	"fmt"
	"io"
	"slices"
)

// Conflicts holds, for each case, an attack model's confidence that each claim
// of the plaintiff conflicts with each claim of the defendant.
type Conflicts struct {
	Cases []ConflictTable
}

// A ConflictTable has a row for each claim of the plaintiff and a column for
// each claim of the defendant.
type ConflictTable struct {
	_          struct{}  `cbor:",toarray"`
	ID         string    `json:"id"`
	Columns    int       `json:"columns"`
	Confidence []float32 `json:"confidence"`
}

func (t ConflictTable) id() string { return t.ID }

// Find returns a case's table.
func (c Conflicts) Find(id string) (ConflictTable, bool) { return find(c.Cases, id) }

// Keep implements engine.PerQuery.
func (c Conflicts) Keep(keep func(string) bool) Conflicts {
	return Conflicts{Cases: kept(c.Cases, keep)}
}

// Join implements engine.PerQuery.
func (c Conflicts) Join(other Conflicts) Conflicts {
	return Conflicts{Cases: joined(c.Cases, other.Cases)}
}

// FileName implements engine.Exporter.
func (Conflicts) FileName(node string) string { return node + ".jsonl" }

// Export writes one JSON object for each case.
func (c Conflicts) Export(w io.Writer) error { return jsonLines(w, c.Cases) }

// Show prints each case's highest confidence, and its table when there is only one.
func (c Conflicts) Show(w io.Writer) error {
	fmt.Fprintf(w, "%d cases\n", len(c.Cases))
	for _, t := range c.Cases {
		if len(t.Confidence) == 0 {
			fmt.Fprintf(w, "%s  no pairs\n", t.ID)
			continue
		}
		fmt.Fprintf(w, "%s  %d pairs, at most %.2f\n", t.ID, len(t.Confidence), slices.Max(t.Confidence))
		if len(c.Cases) == 1 {
			for row := range slices.Chunk(t.Confidence, t.Columns) {
				fmt.Fprintf(w, "  %.2f\n", row)
			}
		}
	}
	return nil
}
