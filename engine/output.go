package engine

import (
	"bytes"
	"crypto/rand"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"colieeflow/cache"
)

// WriteOutputs writes a variant's finished outputs into its folder under dir,
// and returns the path for each node. It writes nothing if one cannot be made.
func (r *Result) WriteOutputs(v *Variant, dir string) (map[string]string, error) {
	dir = filepath.Join(dir, FolderName(v.Name))
	files, owners := map[string]string{}, map[string]string{}
	var writes []func() error
	for _, t := range v.Outputs {
		if !r.Outcome(t.Step).Done() {
			continue
		}
		name, write, err := r.export(t)
		if err != nil {
			return nil, &StepError{t.Step, err}
		}
		if !filepath.IsLocal(name) || filepath.Base(name) != name || name == "." {
			return nil, &StepError{t.Step, fmt.Errorf("%q cannot be the name of an output file", name)}
		}
		// Some file systems do not tell capitals from small letters.
		if other, taken := owners[strings.ToLower(name)]; taken {
			return nil, BadInput(r.Plan.File.Source.Name, 0, "the outputs %s and %s are both called %s", other, t.Node, name)
		}
		path := filepath.Join(dir, name)
		files[t.Node], owners[strings.ToLower(name)] = path, t.Node
		writes = append(writes, func() error { return write(path) })
	}
	for _, write := range writes {
		if err := write(); err != nil {
			return nil, err
		}
	}
	return files, nil
}

func (r *Result) export(t Target) (name string, write func(path string) error, err error) {
	value, err := r.Value(t.Step)
	if err != nil {
		return "", nil, err
	}
	if folder, ok := value.(FolderExporter); ok {
		return t.Node, func(path string) error {
			return replace(path, func(temp string) error {
				if err := os.Mkdir(temp, 0o777); err != nil {
					return err
				}
				if err := folder.ExportFolder(r.ctx, temp); err != nil {
					return err
				}
				return os.RemoveAll(path)
			})
		}, nil
	}
	var content bytes.Buffer
	file := value.(Exporter)
	err = file.Export(&content)
	return file.FileName(t.Node), func(path string) error { return WriteFile(path, content.Bytes()) }, err
}

// WriteFile makes a file appear whole or not at all. A file that already has the
// content keeps its time.
func WriteFile(path string, content []byte) error {
	if old, err := os.ReadFile(path); err == nil && bytes.Equal(old, content) {
		return nil
	}
	return replace(path, func(temp string) error { return os.WriteFile(temp, content, 0o666) })
}

// replace has fill make a file or folder beside path, and renames it to path.
func replace(path string, fill func(temp string) error) error {
	dir := filepath.Dir(path)
	if err := os.MkdirAll(dir, 0o777); err != nil {
		return err
	}
	temp := filepath.Join(dir, ".partial-"+rand.Text())
	err := fill(temp)
	if err == nil {
		err = os.Rename(temp, path)
	}
	if err != nil {
		return errors.Join(err, os.RemoveAll(temp))
	}
	return nil
}

// FolderName escapes what a run's name could use to leave the output folder, or
// that some file system forbids.
func FolderName(run string) string {
	var b strings.Builder
	for i := range len(run) {
		if c := run[i]; c < ' ' || strings.IndexByte(`/\:*?"<>|%`, c) >= 0 || c == '.' && i == 0 {
			fmt.Fprintf(&b, "%%%02X", c)
		} else {
			b.WriteByte(c)
		}
	}
	if name := b.String(); len(name) > 200 {
		return strings.ToValidUTF8(name[:180], "") + "-" + cache.Sum([]byte(run)).String()[:16]
	}
	return b.String()
}
