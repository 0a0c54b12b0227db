package cache

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"slices"
	"strconv"
	"strings"
)

// Format numbers the layout and the encodings of a cache folder.
const Format = 1

// checkFormat refuses a folder that cannot be used, and reports whether it has
// yet to become a cache.
func (s *Store) checkFormat() (fresh bool, err error) {
	file := s.path("FORMAT")
	text, err := os.ReadFile(file)
	if errors.Is(err, fs.ErrNotExist) {
		return true, s.checkUnused()
	}
	if err != nil {
		return false, err
	}
	switch format, err := strconv.Atoi(strings.TrimSpace(string(text))); {
	case err != nil || format < 1:
		return false, fmt.Errorf("%s is %w: it should hold the cache's format number", file, ErrDamaged)
	case format > Format:
		return false, fmt.Errorf("the cache %s has format %d, and this colieeflow reads formats up to %d: upgrade it, or name another cache",
			s.dir, format, Format)
	}
	return false, nil
}

// checkUnused refuses a folder with other content, because pruning deletes files.
// It accepts one that another command is making into a cache, which starts with locks/.
func (s *Store) checkUnused() error {
	entries, err := os.ReadDir(s.dir)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	var ours []string
	if _, err := os.Stat(s.path("locks")); err == nil {
		ours = []string{"FORMAT", "locks", "tmp", "scratch", "values", "answers", s.steps.name, s.answers.name}
	}
	for _, e := range entries {
		if name := e.Name(); !slices.Contains(ours, name) && !strings.HasPrefix(name, ".") && name != "lost+found" {
			return fmt.Errorf("%s is not a cache and is not empty (it holds %s): name a new folder", s.dir, name)
		}
	}
	return nil
}

func (s *Store) writeFormat() error {
	temp, err := s.writeTemp(strings.NewReader(strconv.Itoa(Format) + "\n"))
	if err != nil {
		return err
	}
	return s.install(temp, s.path("FORMAT"))
}
