// Package nodetest writes the inputs and reads the outputs of nodes, in tests.
package nodetest

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"colieeflow/engine"
	"colieeflow/nodes/ir"
)

// Run runs a node that must succeed, and returns its output and its notes.
func Run[T any](t testing.TB, node engine.Node[T]) (T, string) {
	t.Helper()
	ctx, notes := engine.CollectNotes(t.Context())
	value, err := node.Run(ctx)
	if err != nil {
		t.Fatal(err)
	}
	return value, strings.Join(notes(), "\n")
}

// Folder makes a folder with the files, given by name and content.
func Folder(t testing.TB, files map[string]string) string {
	t.Helper()
	dir := t.TempDir()
	for name, content := range files {
		path := filepath.Join(dir, name)
		if err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o750), os.WriteFile(path, []byte(content), 0o600)); err != nil {
			t.Fatal(err)
		}
	}
	return dir
}

// File makes a file called "input".
func File(t testing.TB, content string) engine.Path {
	t.Helper()
	return engine.Path(filepath.Join(Folder(t, map[string]string{"input": content}), "input"))
}

// WantBadInput fails unless err is an engine.InputError whose text has want.
func WantBadInput(t testing.TB, err error, want string) {
	t.Helper()
	if _, ok := errors.AsType[*engine.InputError](err); !ok || !strings.Contains(err.Error(), want) {
		t.Errorf("got the error %v, want a bad input with %q", err, want)
	}
}

// Ranking parses the form "q1 a=2 b=1; q2".
func Ranking(t testing.TB, text string) ir.Ranking {
	t.Helper()
	var lists []ir.List
	for part := range strings.SplitSeq(text, ";") {
		words := strings.Fields(part)
		list := ir.List{Query: words[0]}
		for _, word := range words[1:] {
			id, number, _ := strings.Cut(word, "=")
			score, err := strconv.ParseFloat(number, 64)
			if err != nil {
				t.Fatal(err)
			}
			list.Hits = append(list.Hits, ir.Hit{ID: id, Score: score})
		}
		lists = append(lists, list)
	}
	r, err := ir.NewRanking(lists)
	if err != nil {
		t.Fatal(err)
	}
	return r
}

// WantRanking fails unless r has the form that Ranking parses, to four digits.
func WantRanking(t testing.TB, r ir.Ranking, want string) {
	t.Helper()
	parts := make([]string, len(r.Lists))
	for i, l := range r.Lists {
		parts[i] = l.Query
		for _, h := range l.Hits {
			parts[i] += fmt.Sprintf(" %s=%.4g", h.ID, h.Score)
		}
	}
	if got := strings.Join(parts, "; "); got != want {
		t.Errorf("got the ranking %q, want %q", got, want)
	}
}

// Labels parses the form "q1 a b; q2 c", whose ids are in order.
func Labels(text string) ir.Labels {
	var labels ir.Labels
	for part := range strings.SplitSeq(text, ";") {
		words := strings.Fields(part)
		labels.Queries = append(labels.Queries, ir.Gold{Query: words[0], Docs: words[1:]})
	}
	return labels
}

// Docs makes empty texts with the ids.
func Docs(ids ...string) ir.Docs {
	items := make([]ir.Doc, len(ids))
	for i, id := range ids {
		items[i].ID = id
	}
	return ir.NewDocs(items)
}
