package engine

import (
	"context"
	"io"
)

// A value is a struct that round-trips through CBOR. The interfaces in this
// file give it further abilities.

// Keyed is a value whose entries have ids, which may be those of queries.
// --folds and --limit cut it where it stands for the queries: as the pipeline's
// `queries` node, or in an input called "queries".
type Keyed[T any] interface {
	Keep(keep func(id string) bool) T
}

// PerQuery is a value whose ids are always those of queries. --folds cuts it
// wherever it meets labels, and joins the folds' predictions.
type PerQuery[T any] interface {
	Keyed[T]
	// Join adds the entries of other, which is about different queries.
	Join(other T) T
}

// A QuerySet is a value that can serve as the pipeline's `queries` node.
type QuerySet interface {
	// Groups maps each query to a string drawn from its content. Queries with
	// the same string fall in the same fold.
	Groups() map[string]string
}

// Bulky is implemented by the pointer to a value with large fields. They are
// stored as raw bytes after the CBOR and are never copied in memory.
type Bulky interface {
	// Bulk returns pointers to the fields, each tagged `cbor:"-"`: to a string,
	// or to a slice of fixed-size numbers. On decoding, it is called once the
	// other fields have been filled.
	Bulk() []any
}

// A Shower prints itself for a person, in `colieeflow show`.
type Shower interface {
	Show(w io.Writer) error
}

// An Exporter has a file form, which `output` and exec.text use.
type Exporter interface {
	// FileName names the file, given the name of the node that made the value.
	FileName(node string) string
	Export(w io.Writer) error
}

// A FolderExporter is an output that takes the form of a folder.
type FolderExporter interface {
	// ExportFolder fills dir, which exists and is empty.
	ExportFolder(ctx context.Context, dir string) error
}
