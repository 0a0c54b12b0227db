package load

import (
	"context"
	"errors"
	"strconv"
	"strings"

	"colieeflow/engine"
	"colieeflow/nodes/internal/par"
	"colieeflow/nodes/internal/textfile"
	"colieeflow/nodes/ir"
)

// Docs reads a collection of texts, from a folder or from one file. A text's
// year is the largest plausible year that it mentions, unless the file gives one.
type Docs struct {
	// Dir is a folder of .txt files. A file's name, without .txt, is its id.
	Dir engine.Path `param:"dir"`
	// File holds one text a line: "id<TAB>text", or JSON Lines with "id" and
	// "text". A header row or JSON keys may add title, year and group.
	File engine.Path `param:"file,text"`
	// LatestYear is the largest number that is taken for a year. Set it to the
	// year in which the collection ends.
	LatestYear int `param:"latest_year" min:"1800" max:"9999"`
}

// Check implements engine.Checker.
func (n Docs) Check() error {
	if (n.Dir == "") == (n.File == "") {
		return errors.New("set either dir or file")
	}
	return nil
}

// Run implements engine.Node.
func (n Docs) Run(ctx context.Context) (ir.Docs, error) {
	read, path := readTextFolder, n.Dir
	if n.File != "" {
		read, path = readTextTable, n.File
	}
	items, err := read(ctx, string(path))
	if err != nil {
		return ir.Docs{}, err
	}
	noteOddities(ctx, "texts", items)
	err = par.For(ctx, len(items), func(i int) error {
		if items[i].Year == 0 {
			items[i].Year = largestYear(items[i].Text, n.LatestYear)
		}
		return nil
	})
	return ir.NewDocs(items), err
}

// noteOddities names the texts that are empty, and those that would fail the
// writers at the end of a long run.
func noteOddities(ctx context.Context, noun string, items []ir.Doc) {
	var empty, spaced []string
	for _, d := range items {
		if strings.TrimSpace(d.Text) == "" {
			empty = append(empty, d.ID)
		}
		if !ir.IsColumn(d.ID) {
			spaced = append(spaced, strconv.Quote(d.ID))
		}
	}
	if len(empty) > 0 {
		engine.Notef(ctx, "these %s are empty: %s", noun, textfile.Some(empty))
	}
	if len(spaced) > 0 {
		engine.Notef(ctx, "a run file cannot hold these ids, which are not one word: %s", textfile.Some(spaced))
	}
}

func readTextFolder(ctx context.Context, dir string) ([]ir.Doc, error) {
	files, err := textfile.Files(dir, ".txt")
	if err != nil {
		return nil, err
	}
	paths := make([]string, len(files))
	for i, f := range files {
		paths[i] = f.Path
	}
	texts, err := textfile.ReadAll(ctx, dir, paths)
	items := make([]ir.Doc, len(texts))
	for i, text := range texts {
		items[i] = ir.Doc{ID: files[i].ID, Text: text}
	}
	return items, err
}
