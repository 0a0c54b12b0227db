package textfile_test

import (
	"encoding/json"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"colieeflow/engine"
	"colieeflow/nodes/internal/nodetest"
	"colieeflow/nodes/internal/textfile"
)

func TestEverySavedFormReadsTheSame(t *testing.T) {
	for name, saved := range map[string]string{
		"plain":     "é\nb\n",
		"BOM, CRLF": "\xef\xbb\xbfé\r\nb\r\n",
		"CR":        "é\rb\r",
		"UTF-16LE":  "\xff\xfe\xe9\x00\r\x00\n\x00b\x00\n\x00",
		"UTF-16BE":  "\xfe\xff\x00\xe9\x00\n\x00b\x00\n",
	} {
		if got, err := textfile.Read(t.Context(), string(nodetest.File(t, saved))); got != "é\nb\n" || err != nil {
			t.Errorf("%s: got %q, %v", name, got, err)
		}
	}
}

func TestInvalidBytesAreNoted(t *testing.T) {
	dir := nodetest.Folder(t, map[string]string{"good": "a", "sub/bad": "a\nb\xe9c"})
	bad := filepath.Join(dir, "sub", "bad")
	ctx, notes := engine.CollectNotes(t.Context())
	texts, err := textfile.ReadAll(ctx, dir, []string{filepath.Join(dir, "good"), bad})
	if err != nil || !slices.Equal(texts, []string{"a", "a\nb\uFFFDc"}) {
		t.Fatalf("got %q, %v", texts, err)
	}
	if _, err := textfile.Read(ctx, bad); err != nil {
		t.Fatal(err)
	}
	if got := notes(); len(got) != 2 || !strings.HasSuffix(got[0], " in sub/bad") || !strings.HasPrefix(got[1], "bad, line 2:") {
		t.Errorf("notes: %q", got)
	}
}

func TestUnreadableFiles(t *testing.T) {
	dir := nodetest.Folder(t, map[string]string{"utf16": "a\x00b\x00c\x00", "huge": ""})
	if err := os.Truncate(filepath.Join(dir, "huge"), textfile.MaxTextSize+1); err != nil {
		t.Fatal(err)
	}
	for name, want := range map[string]string{"utf16": "UTF-16", "huge": "limit of 64 MiB", ".": "is a folder", "absent": "absent: "} {
		_, err := textfile.ReadAll(t.Context(), dir, []string{filepath.Join(dir, name)})
		nodetest.WantBadInput(t, err, want)
	}
}

func TestAnotherEncodingIsRefused(t *testing.T) {
	_, err := textfile.Read(t.Context(), string(nodetest.File(t, "# Shift JIS\n\x82\xbd\x82\xbe\x82\xb5\n\x8f\x80\x97p\n")))
	nodetest.WantBadInput(t, err, ":2: the file is not UTF-8")
}

func TestFiles(t *testing.T) {
	dir := nodetest.Folder(t, map[string]string{
		"002.TXT": "", "001.txt": "", "e\u0301.txt": "", "._001.txt": "", ".DS_Store": "", "~$001.txt": "", "notes.md": "", "__MACOSX/001.txt": "",
	})
	files, err := textfile.Files(dir, ".txt")
	var ids []string
	for _, f := range files {
		ids = append(ids, f.ID)
	}
	if err != nil || !slices.Equal(ids, []string{"001", "002", "é"}) {
		t.Errorf("got %q, %v", ids, err)
	}
	for want, files := range map[string]map[string]string{
		"is empty":                {".DS_Store": ""},
		"that holds them (cases)": {"cases/1.txt": "", "__MACOSX/x": ""},
		"only 1.pdf":              {"1.pdf": ""},
		"two files have the id 1": {"1.txt": "", "1.txt.txt": ""},
	} {
		_, err := textfile.Files(nodetest.Folder(t, files), ".txt")
		nodetest.WantBadInput(t, err, want)
	}
}

func TestJSONLines(t *testing.T) {
	items, err := textfile.Items("f", 10, "{\"a\": [1,\n2],\n\n \"a\" : \"x\"}")
	if want := []textfile.Item{{Key: "a", Value: "[1,\n2]", Line: 10}, {Key: "a", Value: `"x"`, Line: 13}}; err != nil || !slices.Equal(items, want) {
		t.Errorf("got %v, %v", items, err)
	}
	var v struct{ A []string }
	nodetest.WantBadInput(t, textfile.JSON("f", 1, "{\n\"A\": [\"x\",]\n}", &v), "f:2: not valid JSON")
	nodetest.WantBadInput(t, textfile.JSON("f", 1, "{\n\n\"A\": 7\n}", &v), "f:3: A is a JSON number, where a list is needed")
}

func FuzzItems(f *testing.F) {
	f.Add("{\"a\": [1,\n2], \"b\":\n{}}")
	f.Add(` [1e999, "x" ,null]`)
	f.Fuzz(func(t *testing.T, text string) {
		items, _ := textfile.Items("f", 1, text)
		lines := strings.Split(text, "\n")
		for _, item := range items {
			start, _, _ := strings.Cut(item.Value, "\n")
			if !json.Valid([]byte(item.Value)) || !strings.Contains(lines[item.Line-1], start) {
				t.Errorf("%q is not a value on line %d", item.Value, item.Line)
			}
		}
	})
}
