package load

import (
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"

	"golang.org/x/text/encoding/japanese"

	"colieeflow/engine"
	"colieeflow/nodes/ir"
)

// ritevalFolder writes the files into a new folder.
func ritevalFolder(t *testing.T, files map[string]string) engine.NamedPath {
	t.Helper()
	dir := t.TempDir()
	for name, text := range files {
		if err := os.WriteFile(filepath.Join(dir, name), []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	return engine.NamedPath(dir)
}

func onePair(id, t1 string) string {
	return "<dataset>\n<pair id=\"" + id + "\" label=\"Y\">\n<t1>\n" + t1 + "\n</t1>\n<t2>About " + id + "</t2></pair></dataset>"
}

func TestRitevalChoosesLanguageAndYears(t *testing.T) {
	dir := ritevalFolder(t, map[string]string{
		"riteval_H30_en.xml": onePair("h30en", "Article 1 A."), "riteval_H30_jp.xml": onePair("h30jp", "第一条　甲"),
		"riteval_R01_jp.xml": onePair("r01", "第一条　甲"), "simple_R01_jp.xml": onePair("r01", "<article>1</article>"),
		"simple_R02_jp.xml": onePair("r02", "<article>1</article>"), "civil.xml": "<a/>", "._riteval_R03_jp.xml": "\x00",
	})
	for choice, want := range map[Riteval]string{
		{Language: "en"}:                "h30en",
		{Language: "jp"}:                "h30jp r01 r02",
		{Language: "jp", Year: "r01"}:   "r01",
		{Language: "jp", Year: "2020"}:  "r02",
		{Language: "jp", Before: "R02"}: "h30jp r01",
		{Language: "auto"}:              "set language to en or jp",
		{Language: "jp", Year: "R05"}:   "no questions of R05: the years here are H30, R01, R02",
		{Language: "jp", Before: "H30"}: "no questions from before H30: the years here are H30, R01, R02",
	} {
		docs, err := Questions{File: dir, Riteval: choice}.Run(t.Context())
		ids, _ := docs.Texts()
		if got := strings.Join(ids, " "); got != want && (err == nil || !strings.HasSuffix(err.Error(), want)) {
			t.Errorf("%+v: got %q, %v; want %q", choice, got, err, want)
		}
		if r01 := docs.Pieces("r01"); r01 != nil && r01[0].Year != 2019 {
			t.Errorf("R01 is dated %d", r01[0].Year)
		}
	}
}

func TestQuestionsCarryNoGold(t *testing.T) {
	for _, dir := range []string{"../../examples/task3/test/", "../../examples/task3/ja/test/"} {
		blind, err := Questions{File: engine.NamedPath(dir + "task3.xml")}.Run(t.Context())
		if err != nil {
			t.Fatal(err)
		}
		labelled, err := Questions{File: engine.NamedPath(dir + "labels.xml")}.Run(t.Context())
		if err != nil || len(blind.Items) != 6 || !reflect.DeepEqual(blind, labelled) {
			t.Errorf("%s: %v\n%v\n%v", dir, err, blind, labelled)
		}
	}
}

func TestBothLanguagesGiveTheSameGold(t *testing.T) {
	var all []ir.Labels
	for _, dir := range []string{"../../examples/task3/", "../../examples/task3/ja/"} {
		code, err := CivilCode{File: engine.Path(dir + "civil.xml")}.Run(t.Context())
		if err != nil {
			t.Fatal(err)
		}
		train := engine.NamedPath(dir + "train")
		labels, err := GoldArticles{Code: &code, File: train, Riteval: anyRiteval, Unknown: "error"}.Run(t.Context())
		if err != nil {
			t.Fatal(err)
		}
		given, err := GivenArticles{File: train, Riteval: anyRiteval}.Run(t.Context())
		if err != nil {
			t.Fatal(err)
		}
		for _, piece := range given.Items {
			if want := code.Pieces(piece.Meta["article"])[0].Text; piece.Text != want {
				t.Errorf("%s quotes %q, and the code has %q", piece.ID, piece.Text, want)
			}
		}
		all = append(all, labels)
	}
	if g, _ := all[0].Find("H29-7-A"); !slices.Equal(g.Docs, []string{"4", "4-2"}) || !reflect.DeepEqual(all[0], all[1]) {
		t.Errorf("English %v\nJapanese %v", all[0], all[1])
	}
}

func TestArticlesAgainstTheCode(t *testing.T) {
	code, err := CivilCode{File: "../../examples/task3/civil.xml", Last: "4-2"}.Run(t.Context())
	if ids, _ := code.Texts(); err != nil || !slices.Equal(ids, []string{"1", "2", "3", "4", "4-2"}) {
		t.Fatal(ids, err)
	}
	dir := ritevalFolder(t, map[string]string{"riteval_R01_en.xml": onePair("q", "Article 1 A.\n(Caption)\nArticle 10 B.")})
	gold := GoldArticles{Code: &code, File: dir, Riteval: anyRiteval, Unknown: "error"}
	if _, err := gold.Run(t.Context()); err == nil || !strings.Contains(err.Error(), "riteval_R01_en.xml:6: question q needs article 10") {
		t.Errorf("got %v", err)
	}
	gold.Unknown = "keep"
	if labels, err := gold.Run(t.Context()); err != nil || len(labels.Queries[0].Docs) != 2 {
		t.Errorf("got %v, %v", labels, err)
	}
	dir = ritevalFolder(t, map[string]string{"simple_R01_jp.xml": onePair("q", "<article>4-2</article>")})
	if given, err := (GivenArticles{Code: &code, File: dir, Riteval: anyRiteval}).Run(t.Context()); err != nil || given.Items[0].Text != code.Items[4].Text {
		t.Errorf("got %v, %v", given, err)
	}
}

func TestRitevalRefusals(t *testing.T) {
	shiftJIS, err := japanese.ShiftJIS.NewEncoder().String(onePair("q", "第一条　舟は、登録しなければならない。"))
	if err != nil {
		t.Fatal(err)
	}
	pair := onePair("q", "Article 1 A.")
	for want, files := range map[string]map[string]string{
		"riteval_R01_jp.xml:4: the file is not UTF-8":                             {"riteval_R01_jp.xml": shiftJIS},
		"riteval_R02_en.xml:2: the id q is already used on line 2 of riteval_R01": {"riteval_R01_en.xml": pair, "riteval_R02_en.xml": pair},
		"riteval_R01_en (1).xml: the name gives no year":                          {"riteval_R01_en (1).xml": pair},
		"riteval_R01_en.xml:2: question q has no label":                           {"riteval_R01_en.xml": strings.Replace(pair, `label="Y"`, "", 1)},
	} {
		if _, err := (GoldAnswers{File: ritevalFolder(t, files), Riteval: anyRiteval}).Run(t.Context()); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %s", err, want)
		}
	}
}
