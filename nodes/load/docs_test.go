package load_test

import (
	"reflect"
	"strings"
	"testing"

	"colieeflow/engine"
	"colieeflow/nodes/internal/nodetest"
	"colieeflow/nodes/ir"
	"colieeflow/nodes/load"
)

func TestDocsFromAFolder(t *testing.T) {
	long := strings.Repeat("word ", 120_000)
	dir := nodetest.Folder(t, map[string]string{"002.TXT": "Heard in 1999,\r\ndecided in 2001.", "001.txt": "", "été.txt": long})
	docs, notes := nodetest.Run(t, load.Docs{Dir: engine.Path(dir), LatestYear: 2026})
	want := []ir.Doc{{ID: "001"}, {ID: "002", Text: "Heard in 1999,\ndecided in 2001.", Year: 2001}, {ID: "été", Text: long}}
	if !reflect.DeepEqual(docs.Items, want) || notes != "these texts are empty: 001" {
		t.Errorf("got %.60v, notes %q", docs.Items, notes)
	}
}

func TestYearOfAText(t *testing.T) {
	for text, want := range map[string]int{
		"2004":                         2004,
		"[1998] 2 F.C. 3, 19/04/2003.": 2003,
		"the 2003-2004 season":         2004,
		"in mid-2005":                  2005,
		"1 2 1990 3 1991":              1991,
		"1990, IMM-2013-04, T-2019-98": 1990,
		"$2015 or SC2016 or 2017th":    0,
		"20150 120150 1799 2027":       0,
	} {
		// The search strides over the text, so try every alignment.
		for pad := range 8 {
			docs, _ := nodetest.Run(t, load.Docs{File: nodetest.File(t, "a\t"+strings.Repeat(" ", pad)+text), LatestYear: 2026})
			if got := docs.Items[0].Year; got != want {
				t.Errorf("%q after %d spaces: got %d, want %d", text, pad, got, want)
			}
		}
	}
}

func TestDocsFromAFile(t *testing.T) {
	want := []ir.Doc{{ID: "1", Text: `"No", he said`}, {ID: "b", Text: "two"}}
	for name, content := range map[string]string{
		"plain":       "b.txt\ttwo\n\n1\t\"No\", he said",
		"spreadsheet": "\ufeffText\t ID\t\r\n\"\"\"No\"\", he said\"\t1\t\r\n\t\t\r\ntwo\tb\t\r\n",
		"JSON Lines":  "{\"_id\": 1, \"contents\": \"\\\"No\\\", he said\", \"metadata\": {}}\n\n{\"ID\": \"b\", \"text\": \"two\", \"year\": null}",
	} {
		if docs, _ := nodetest.Run(t, load.Docs{File: nodetest.File(t, content)}); !reflect.DeepEqual(docs.Items, want) {
			t.Errorf("%s: got %v", name, docs.Items)
		}
	}
	docs, _ := nodetest.Run(t, load.Docs{File: nodetest.File(t, `{"id":"a","title":"T","text":"of 2020","year":1990.0,"group":"g"}`), LatestYear: 2026})
	if want := (ir.Doc{ID: "a", Text: "T\nof 2020", Year: 1990, Group: "g"}); !reflect.DeepEqual(docs.Items[0], want) {
		t.Errorf("got %v", docs.Items[0])
	}
}

func TestAQuoteDoesNotSwallowTheNextText(t *testing.T) {
	docs, _ := nodetest.Run(t, load.Docs{File: nodetest.File(t, "a\t\"It began\nb\tit ended\"\n")})
	if want := []ir.Doc{{ID: "a", Text: `"It began`}, {ID: "b", Text: `it ended"`}}; !reflect.DeepEqual(docs.Items, want) {
		t.Errorf("got %v", docs.Items)
	}
}

func TestBadFilesOfTexts(t *testing.T) {
	for content, want := range map[string]string{
		"\n":                                "holds no texts",
		"Some text\ta":                      `:1: the id "Some text" has a space`,
		"id\tsummary\na\tx":                 `:2: there is no "text", only id, summary`,
		"a,text":                            ":1: the line has no tab",
		"a\tx\nb\ty\tz":                     ":2: the line has more columns",
		"a\tx\n\na.txt\ty":                  ":3: the id a is already used on line 1",
		"id\ttext\tyear\na\tx\tlate":        `:2: the year "late"`,
		`[{"id":"a","text":"x"}]`:           "one JSON list",
		"{\n\"id\": 1}":                     "one whole object a line",
		`{"id":"a","words":"x"}`:            `:1: there is no "text", only id, words`,
		"{\"id\":1,\"text\":\"\"}\n{\"id\"": ":2: not valid JSON",
	} {
		_, err := load.Docs{File: nodetest.File(t, content)}.Run(t.Context())
		nodetest.WantBadInput(t, err, want)
	}
	if (load.Docs{}).Check() == nil || (load.Docs{Dir: "a", File: "b"}).Check() == nil {
		t.Error("exactly one of dir and file must be needed")
	}
}
