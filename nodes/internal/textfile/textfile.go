// Package textfile is the one place that reads a user's text file. Every error
// that it returns, other than a cancellation, is an engine.InputError.
package textfile

import (
	"bytes"
	"context"
	"errors"
	"io"
	"io/fs"
	"iter"
	"os"
	"path/filepath"
	"strings"
	"unicode/utf8"
	"unsafe"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"colieeflow/engine"
	"colieeflow/nodes/internal/par"
)

// The largest files that are read.
const (
	// MaxSize is for a file that may hold a whole collection.
	MaxSize = engine.MaxText
	// MaxTextSize is for one text of a collection, and for XML, whose tree takes
	// many times the size of its file.
	MaxTextSize = 64 << 20
)

// Read returns a file as valid UTF-8 with "\n" line ends and no byte order
// mark. A few invalid bytes become U+FFFD, with a note; a Garbled file is refused.
func Read(ctx context.Context, path string) (string, error) { return ReadUpTo(ctx, path, MaxSize) }

// ReadUpTo is Read with a lower limit on the file's size.
func ReadUpTo(ctx context.Context, path string, limit int64) (string, error) {
	text, badLine, err := read(path, limit)
	if Garbled(text) {
		return "", engine.BadInput(path, LineAt(text, strings.Index(text, "\uFFFD")), "the file is not UTF-8 (Shift JIS?): save it as UTF-8")
	}
	if badLine > 0 {
		engine.Notef(ctx, "%s, line %d: bytes that are not UTF-8 were replaced by U+FFFD", filepath.Base(path), badLine)
	}
	return text, err
}

// Garbled reports whether so much of a text was replaced that it must have been
// in another encoding. Of Japanese in Shift JIS, no word survives.
func Garbled(text string) bool { return strings.Count(text, "\uFFFD") > 1+len(text)/100 }

// ReadAll reads files under root on all cores. No invalid byte stops it: one note
// covers all the files that have any, and names them relative to root.
func ReadAll(ctx context.Context, root string, paths []string) ([]string, error) {
	texts, badLines := make([]string, len(paths)), make([]int, len(paths))
	err := par.For(ctx, len(paths), func(i int) (err error) {
		texts[i], badLines[i], err = read(paths[i], MaxTextSize)
		return err
	})
	if err != nil {
		return nil, err
	}
	var damaged []string
	for i, line := range badLines {
		if line > 0 {
			name := strings.TrimPrefix(paths[i], filepath.Clean(root)+string(filepath.Separator))
			damaged = append(damaged, filepath.ToSlash(name))
		}
	}
	if len(damaged) > 0 {
		engine.Notef(ctx, "bytes that are not UTF-8 were replaced by U+FFFD in %s", Some(damaged))
	}
	return texts, nil
}

// read also returns the line of the first invalid byte, or 0.
func read(path string, limit int64) (text string, badLine int, err error) {
	data, err := readBytes(path, limit)
	if err != nil {
		return "", 0, err
	}
	// Nothing else holds data, and transform.String returns plain UTF-8 uncopied.
	text, _, err = transform.String(unicode.BOMOverride(transform.Nop), unsafe.String(unsafe.SliceData(data), len(data)))
	if err != nil {
		return "", 0, fault(path, err)
	}
	if strings.Count(text, "\x00") > len(text)/20+1 {
		return "", 0, engine.BadInput(path, 0, "the file is binary, or UTF-16 with no byte order mark: save it as UTF-8 text")
	}
	text = strings.ReplaceAll(strings.ReplaceAll(text, "\r\n", "\n"), "\r", "\n")
	if !utf8.ValidString(text) {
		for line := range strings.Lines(text) {
			if badLine++; !utf8.ValidString(line) {
				break
			}
		}
		text = strings.ToValidUTF8(text, "\uFFFD")
	}
	return text, badLine, nil
}

func readBytes(path string, limit int64) ([]byte, error) {
	f, err := os.Open(path)
	if err != nil {
		return nil, fault(path, err)
	}
	defer f.Close()
	info, err := f.Stat()
	if err != nil {
		return nil, fault(path, err)
	}
	if info.IsDir() {
		return nil, engine.BadInput(path, 0, "this is a folder, where a file is needed")
	}
	size := info.Size()
	if size <= limit {
		// A pipe has no size until it has been read.
		buf := bytes.NewBuffer(make([]byte, 0, size+bytes.MinRead))
		if size, err = buf.ReadFrom(io.LimitReader(f, limit+1)); err != nil {
			return nil, fault(path, err)
		}
		if size <= limit {
			return buf.Bytes(), nil
		}
	}
	return nil, engine.BadInput(path, 0, "the file is larger than the limit of %d MiB", limit>>20)
}

// fault turns an error of the file system into one that names the path once.
func fault(path string, err error) error {
	if e, ok := errors.AsType[*fs.PathError](err); ok {
		err = e.Err
	}
	return &engine.InputError{File: path, Err: err}
}

// Lines yields each line that is not blank, with its number from 1 and without
// its line end.
func Lines(text string) iter.Seq2[int, string] {
	return func(yield func(int, string) bool) {
		n := 0
		for line := range strings.SplitSeq(text, "\n") {
			if n++; strings.TrimSpace(line) != "" && !yield(n, line) {
				return
			}
		}
	}
}

// LineAt returns the line, from 1, that holds the byte at offset.
func LineAt(text string, offset int) int {
	return 1 + strings.Count(text[:max(0, min(offset, len(text)))], "\n")
}
