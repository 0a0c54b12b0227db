package load

import (
	"context"
	"path/filepath"
	"slices"
	"strings"

	"colieeflow/engine"
	"colieeflow/nodes/internal/par"
	"colieeflow/nodes/internal/textfile"
	"colieeflow/nodes/ir"
)

// Paragraphs reads the candidates of Task 2: the files in each case's folder
// "paragraphs". Their names repeat between cases, so 002.txt of case 001 gets
// the id 001/002.
type Paragraphs struct {
	// Dir holds a folder for each case.
	Dir engine.Path `param:"dir,required"`
}

// Run implements engine.Node.
func (n Paragraphs) Run(ctx context.Context) (ir.Docs, error) {
	cases, err := listEntailmentCases(ctx, string(n.Dir))
	if err != nil {
		return ir.Docs{}, err
	}
	var (
		items []ir.Doc
		paths []string
	)
	for _, c := range cases {
		files, err := textfile.Files(c.paragraphs, ".txt")
		if err != nil {
			return ir.Docs{}, err
		}
		for _, p := range files {
			items, paths = append(items, ir.Doc{ID: c.id + "/" + p.ID}), append(paths, p.Path)
		}
	}
	texts, err := textfile.ReadAll(ctx, string(n.Dir), paths)
	if err != nil {
		return ir.Docs{}, err
	}
	for i, text := range texts {
		items[i].Text = strings.TrimSpace(text)
	}
	noteOddities(ctx, "paragraphs", items)
	return ir.NewDocs(items), nil
}

// An entailmentCase is one folder of Task 2. Its base is "" if it has no base_case.txt.
type entailmentCase struct {
	id, fragment, base, paragraphs string
}

func listEntailmentCases(ctx context.Context, dir string) ([]entailmentCase, error) {
	folders, err := textfile.Folders(dir)
	if err != nil {
		return nil, err
	}
	cases := make([]entailmentCase, len(folders))
	return cases, par.For(ctx, len(folders), func(i int) error {
		folder := folders[i].Path
		// A folder without files or without folders is explained below.
		files, _ := textfile.Files(folder, ".txt")
		inner, _ := textfile.Folders(folder)
		c := entailmentCase{id: textfile.ID(folders[i].ID), fragment: pathNamed(files, "entailed_fragment"), base: pathNamed(files, "base_case")}
		c.paragraphs = pathNamed(inner, "paragraphs")
		switch {
		case c.fragment == "" && c.paragraphs == "":
			hint := ""
			if len(inner) > 0 {
				hint = "; if the cases lie in here, name this folder"
			}
			return engine.BadInput(folder, 0, "this is no case: each folder in %s needs entailed_fragment.txt and a folder called paragraphs%s", filepath.Base(dir), hint)
		case c.fragment == "":
			return engine.BadInput(folder, 0, "the case has no entailed_fragment.txt")
		case c.paragraphs == "":
			return engine.BadInput(folder, 0, "the case has no folder called paragraphs")
		}
		cases[i] = c
		return nil
	})
}

func pathNamed(entries []textfile.Entry, name string) string {
	if i := slices.IndexFunc(entries, func(e textfile.Entry) bool { return strings.EqualFold(e.ID, name) }); i >= 0 {
		return entries[i].Path
	}
	return ""
}
