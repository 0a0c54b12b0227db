package cache

import (
	"archive/zip"
	"bytes"
	"errors"
	"fmt"
	"io"
	"maps"
	"os"
	"slices"
	"strings"
	"sync"

	"github.com/fxamacker/cbor/v2"
	bolt "go.etcd.io/bbolt"
)

// An export is a zip file with this comment. It holds "files/DIGEST" for each
// large answer, and then "answers/N", each a CBOR sequence of exportedAnswers.
// The files come first so that no imported answer names one that is missing.
var exportLabel = fmt.Sprintf("colieeflow answers, format %d", Format)

// exportPart bounds an entry of answers, which is read whole so that its
// checksum is known to be right before anything is stored.
const exportPart = 16 << 20

// ErrBadExport marks a file that Import cannot read.
var ErrBadExport = errors.New("this is not a sound file of `colieeflow cache export`")

type exportedAnswer struct {
	_     struct{} `cbor:",toarray"`
	Key   Digest
	Value []byte
}

// A Selection is the answers and answer files that have been used.
type Selection struct {
	mu             sync.Mutex
	answers, files map[Digest]bool
}

// Track returns a selection that gathers what is used from now on. Call it while the store is idle.
func (s *Store) Track() *Selection {
	s.tracked = &Selection{answers: map[Digest]bool{}, files: map[Digest]bool{}}
	return s.tracked
}

func (sel *Selection) add(answers, files []Digest) {
	if sel == nil {
		return
	}
	sel.mu.Lock()
	defer sel.mu.Unlock()
	for _, d := range answers {
		sel.answers[d] = true
	}
	for _, d := range files {
		sel.files[d] = true
	}
}

// Moved counts what an export or an import held.
type Moved struct {
	Answers int `json:"answers"`
	Files   int `json:"files"`
	// Differing counts the imported answers that lost to another one in the cache.
	Differing int `json:"differing"`
}

// Export writes the selected answers, or all of them for nil.
func (s *Store) Export(w io.Writer, only *Selection) (m Moved, err error) {
	archive := zip.NewWriter(w)
	// Vectors and weights do not compress.
	create := func(name string) (io.Writer, error) { return archive.CreateHeader(&zip.FileHeader{Name: name}) }
	for _, name := range s.answerFiles(only) {
		entry, err := create("files/" + name)
		if err == nil {
			err = copyFile(entry, s.path("answers", name))
		}
		if err != nil {
			return m, err
		}
		m.Files++
	}
	var entry io.Writer
	size := exportPart
	err = s.answers.view(func(tx *bolt.Tx) error {
		return answerBucket.each(tx, func(key, value []byte) error {
			if value == nil || only != nil && !only.answers[Digest(key)] {
				return nil
			}
			data, err := cbor.Marshal(exportedAnswer{Key: Digest(key), Value: value})
			if err == nil && size >= exportPart {
				entry, err = create(fmt.Sprint("answers/", m.Answers))
				size = 0
			}
			if err == nil {
				_, err = entry.Write(data)
			}
			size, m.Answers = size+len(data), m.Answers+1
			return err
		})
	})
	return m, errors.Join(err, archive.SetComment(exportLabel), archive.Close())
}

func (s *Store) answerFiles(only *Selection) (names []string) {
	if only != nil {
		for digest := range maps.Keys(only.files) {
			names = append(names, digest.String())
		}
		slices.Sort(names)
		return names
	}
	entries, _ := os.ReadDir(s.path("answers")) // the folder is made with its first file
	for _, e := range entries {
		names = append(names, e.Name())
	}
	return names
}

func copyFile(w io.Writer, path string) error {
	f, err := os.Open(path)
	if err != nil {
		return err
	}
	defer f.Close()
	_, err = io.Copy(w, f)
	return err
}

// OpenExport opens a file that Export wrote.
func OpenExport(path string) (*zip.ReadCloser, error) {
	archive, err := zip.OpenReader(path)
	if errors.Is(err, zip.ErrFormat) {
		return nil, ErrBadExport
	}
	if err == nil && archive.Comment != exportLabel {
		return nil, errors.Join(ErrBadExport, archive.Close())
	}
	return archive, err
}

// Import adds the answers of an export. As always, the first answer stored under a key wins.
func (s *Store) Import(archive *zip.ReadCloser) (m Moved, err error) {
	for _, entry := range archive.File {
		err := s.importEntry(entry, &m)
		if errors.Is(err, zip.ErrChecksum) || errors.Is(err, zip.ErrFormat) || errors.Is(err, zip.ErrAlgorithm) || errors.Is(err, ErrDamaged) {
			return m, fmt.Errorf("%w: its entry %s is damaged", ErrBadExport, entry.Name)
		} else if err != nil {
			return m, err
		}
	}
	return m, nil
}

func (s *Store) importEntry(entry *zip.File, m *Moved) error {
	content, err := entry.Open()
	if err != nil {
		return err
	}
	defer content.Close()
	if name, isFile := strings.CutPrefix(entry.Name, "files/"); isFile {
		digest, err := s.PutAnswerFile(content)
		if m.Files++; err == nil && digest.String() != name {
			return ErrDamaged
		}
		return err
	}
	data, err := io.ReadAll(content)
	if err != nil {
		return err
	}
	var keys []Digest
	var values [][]byte
	for len(data) > 0 {
		var a exportedAnswer
		if data, err = cbor.UnmarshalFirst(data, &a); err != nil {
			return ErrDamaged
		}
		keys, values = append(keys, a.Key), append(values, a.Value)
	}
	winners, err := s.putAnswers(keys, values)
	for i := range winners {
		if m.Answers++; !bytes.Equal(winners[i], values[i]) {
			m.Differing++
		}
	}
	return err
}
