package load

import (
	"reflect"
	"strings"
	"testing"

	"colieeflow/engine"
	"colieeflow/nodes/internal/nodetest"
	"colieeflow/nodes/ir"
)

func entailmentFolder(t *testing.T, files map[string]string) engine.Path {
	t.Helper()
	return engine.Path(nodetest.Folder(t, files))
}

func TestTask2Folder(t *testing.T) {
	dir := entailmentFolder(t, map[string]string{
		// 1 and 10 share a base case, and 10 and 3 their paragraphs.
		"1/base_case.txt": "Base one.", "1/entailed_fragment.txt": "\ufeffA.\r\n", "1/paragraphs/001.txt": "p", "1/paragraphs/002.txt": "q",
		"10/base_case.txt": "Base\r\none.", "10/entailed_fragment.txt": "B.", "10/paragraphs/001.txt": "r", "10/paragraphs/.DS_Store": "",
		"3/base_case.txt": "Base two.", "3/Entailed_Fragment.TXT": "C.", "3/Paragraphs/007.txt": "r\n",
		// These share only a fragment.
		"4/base_case.txt": "D.", "4/entailed_fragment.txt": "D.", "4/paragraphs/001.txt": "s",
		"5/base_case.txt": "D.", "5/entailed_fragment.txt": "D.", "5/paragraphs/001.txt": "t",
		"6/entailed_fragment.txt": "D.", "6/paragraphs/001.txt": "u",
		"lists.json": `{"1": ["002.txt", "001.txt"], "3": ["007"]}`, "strings.json": `{"1": "002.txt, 001.txt", "3": "007.txt"}`,
		"paragraph.json": "{\n\"1\": [\n\"003.txt\"]}", "case.json": "{\n\"01\": \"001.txt\"}",
	})
	docs, err := Paragraphs{Dir: dir}.Run(t.Context())
	if ids, _ := docs.Texts(); err != nil || strings.Join(ids, " ") != "1/001 1/002 10/001 3/007 4/001 5/001 6/001" {
		t.Fatalf("the paragraphs are %v, %v", ids, err)
	}
	// For each of 1, 10, 3, 4, 5 and 6, the first case of its group.
	for group, want := range map[string]string{"source": "1 1 1 4 5 6", "fragment": "1 10 3 4 4 4"} {
		queries, err := Fragments{Dir: dir, Docs: docs, Group: group}.Run(t.Context())
		if err != nil || queries.Items[0].Text != "A." {
			t.Fatal(queries, err)
		}
		var got []string
		first := map[string]string{}
		for _, q := range queries.Items {
			if first[q.Group] == "" {
				first[q.Group] = q.ID
			}
			got = append(got, first[q.Group])
		}
		if strings.Join(got, " ") != want {
			t.Errorf("the groups by %s are %v, want %s", group, got, want)
		}
	}
	want := []ir.Gold{{Query: "1", Docs: []string{"1/001", "1/002"}}, {Query: "3", Docs: []string{"3/007"}}}
	for _, name := range []engine.Path{"/lists.json", "/strings.json"} {
		if labels, err := (ParagraphLabels{Docs: docs, File: dir + name}).Run(t.Context()); err != nil || !reflect.DeepEqual(labels.Queries, want) {
			t.Errorf("%s gives %v, %v", name, labels, err)
		}
	}
	for name, want := range map[engine.Path]string{
		"/paragraph.json": `paragraph.json:3: case 1 has no paragraph "003.txt"`,
		"/case.json":      `case.json:2: there is no folder for case "01"`,
	} {
		if _, err := (ParagraphLabels{Docs: docs, File: dir + name}).Run(t.Context()); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s gives %v", name, err)
		}
	}
}

func TestBrokenTask2Folders(t *testing.T) {
	for want, files := range map[string]map[string]string{
		"has no entailed_fragment.txt":    {"1/paragraphs/001.txt": "p"},
		"has no folder called paragraphs": {"1/entailed_fragment.txt": "A."},
		"this is no case":                 {"cases/1/entailed_fragment.txt": "A."},
		"the file is empty":               {"1/entailed_fragment.txt": "\n", "1/paragraphs/001.txt": "p"},
	} {
		dir := entailmentFolder(t, files)
		docs, err := Paragraphs{Dir: dir}.Run(t.Context())
		if err == nil {
			_, err = Fragments{Dir: dir, Docs: docs, Group: "source"}.Run(t.Context())
		}
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("the error is %v, want %q", err, want)
		}
	}
}
