package engine

import (
	"fmt"
	"path/filepath"
	"strings"

	"colieeflow/cache"
)

// WriteOutputs writes a variant's finished outputs into its folder under dir,
// and returns the path for each node. It writes nothing if one cannot be made.
func (r *Result) WriteOutputs(v *Variant, dir string) (map[string]string, error) {
	var drafts drafts
	defer drafts.discard()
	dir = filepath.Join(dir, FolderName(v.Name))
	files, owners := map[string]string{}, map[string]string{}
	for _, t := range v.Outputs {
		if !r.Outcome(t.Step).Done() {
			continue
		}
		name, add, err := r.export(t, &drafts)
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
		if err := add(path); err != nil {
			return nil, &StepError{t.Step, err}
		}
	}
	return files, drafts.publish()
}

// export returns an output's name, and a function that drafts it for a path.
func (r *Result) export(t Target, to *drafts) (name string, add func(path string) error, err error) {
	value, err := r.Value(t.Step)
	if err != nil {
		return "", nil, err
	}
	if folder, ok := value.(FolderExporter); ok {
		fill := func(dir string) error { return folder.ExportFolder(r.ctx, dir) }
		return t.Node, func(path string) error { return to.addFolder(path, fill) }, nil
	}
	file := value.(Exporter)
	return file.FileName(t.Node), func(path string) error { return to.addFile(path, file.Export) }, nil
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
