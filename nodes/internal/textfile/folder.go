package textfile

import (
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"colieeflow/engine"
)

// An Entry is a file or a folder found in a folder.
type Entry struct {
	// ID is the name, without the extension that was asked for.
	ID   string
	Path string
}

// Files lists the files in dir that end in ext (such as ".txt") in any letter
// case, sorted by id. It is an error to find none, or two with one id.
func Files(dir, ext string) ([]Entry, error) {
	files, folders, err := list(dir)
	if err != nil {
		return nil, err
	}
	var found []Entry
	for _, f := range files {
		if stem, ok := cutExt(f.ID, ext); ok {
			found = append(found, Entry{ID(stem), f.Path})
		}
	}
	switch {
	case len(found) > 0:
	case len(folders) > 0:
		return nil, engine.BadInput(dir, 0, "the folder has no %s files of its own: name the folder inside it that holds them (%s)", ext, names(folders))
	case len(files) > 0:
		return nil, engine.BadInput(dir, 0, "the folder has no %s files, only %s", ext, names(files))
	default:
		return nil, engine.BadInput(dir, 0, "the folder is empty")
	}
	slices.SortStableFunc(found, func(a, b Entry) int { return strings.Compare(a.ID, b.ID) })
	for i := 1; i < len(found); i++ {
		if found[i].ID == found[i-1].ID {
			return nil, engine.BadInput(dir, 0, "two files have the id %s (%s): remove or rename one", found[i].ID, names(found[i-1:i+1]))
		}
	}
	return found, nil
}

// Folders lists the folders in dir, sorted by name. It is an error to find none.
func Folders(dir string) ([]Entry, error) {
	_, folders, err := list(dir)
	if err == nil && len(folders) == 0 {
		err = engine.BadInput(dir, 0, "the folder has no folders in it")
	}
	return folders, err
}

// list follows links, and leaves out what systems and editors put in a folder.
func list(dir string) (files, folders []Entry, err error) {
	entries, err := os.ReadDir(dir)
	if err != nil {
		return nil, nil, fault(dir, err)
	}
	for _, e := range entries {
		if litter(e.Name()) {
			continue
		}
		entry, mode := Entry{e.Name(), filepath.Join(dir, e.Name())}, e.Type()
		if mode&fs.ModeSymlink != 0 {
			info, err := os.Stat(entry.Path)
			if err != nil {
				return nil, nil, fault(entry.Path, err)
			}
			mode = info.Mode()
		}
		if mode.IsDir() {
			folders = append(folders, entry)
		} else if mode.IsRegular() {
			files = append(files, entry)
		}
	}
	return files, folders, nil
}

func litter(name string) bool {
	return strings.HasPrefix(name, ".") || strings.HasPrefix(name, "~$") ||
		slices.Contains([]string{"__macosx", "thumbs.db", "desktop.ini"}, strings.ToLower(name))
}

func names(entries []Entry) string {
	all := make([]string, len(entries))
	for i, e := range entries {
		all[i] = filepath.Base(e.Path)
	}
	return Some(all)
}
