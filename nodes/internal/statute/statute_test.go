package statute

import (
	"errors"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"testing"

	"colieeflow/engine"
)

func TestNumber(t *testing.T) {
	for written, want := range map[string]string{
		"第三百九十八条の二": "398-2", "第十条": "10", "第千五十条": "1050", "第三〇五条": "305", "第２７条の32の２": "27-32-2",
		"398_2": "398-2", "Article 009-2": "9-2", "９－２": "9-2",
		"第十百条": "", "第二三十条": "", "第十三五条": "", "38:84": "", "": "", "99999999999999999999": "",
	} {
		if got, ok := Number(written); got != want || ok != (want != "") {
			t.Errorf("Number(%q) = %q, %v; want %q", written, got, ok, want)
		}
	}
}

func TestEveryKanjiNumeral(t *testing.T) {
	digits := []rune("〇一二三四五六七八九")
	for n := 1; n < 10000; n++ {
		written := ""
		for i, unit := range []int{1000, 100, 10, 1} {
			if d := n / unit % 10; d > 1 || (d == 1 && unit == 1) {
				written += string(digits[d])
			}
			if n/unit%10 > 0 {
				written += []string{"千", "百", "十", ""}[i]
			}
		}
		if got, _ := Number("第" + written + "条"); got != strconv.Itoa(n) {
			t.Fatalf("%s read as %q, want %d", written, got, n)
		}
	}
}

func TestOrderOfArticlesAndYears(t *testing.T) {
	if ids := []string{"9", "9-2", "9-10", "10", "100"}; !slices.IsSortedFunc(ids, Compare) || Compare("10", "9-10") <= 0 {
		t.Errorf("%v is not in order", ids)
	}
	for name, want := range map[string]int{"H18": 2006, "h30": 2018, "R01": 2019, "R7": 2025, "2019": 2019, "X01": 0, "30": 0} {
		if got := CalendarYear(name); got != want {
			t.Errorf("CalendarYear(%q) = %d, want %d", name, got, want)
		}
	}
}

const (
	englishCode = `Sample Code
Part I General Provisions
Chapter I Boats
(Mooring (Short Stays))
Article 1  (1) A boat may moor at:
(i) a pier (if free)
Article 2  A raft is a boat.
Article 1 applies to it.
Section 2 Fees
Subsection 1 Rates
Articles 3 to 5  Deleted
(Old Fees)
Article 6  Deleted
Articles 7 and 8
Deleted
Articles 9 through 11  Deleted
Division 1 Waivers
(Waiver)
Article 12-2  A fee may be waived.
`
	civilXML = `<Any><Article num="9-2"><caption>（見本）</caption><text>第九条の二　本文。
２　次項。</text></Article>
<Article num="10"><caption/><text>第十条　削除</text></Article></Any>`
	eGovXML = `<Law><MainProvision><Chapter><ChapterTitle>第一章　舟</ChapterTitle>
<Article Num="3_2"><ArticleCaption>（係留）</ArticleCaption><ArticleTitle>第三条の二</ArticleTitle>
 <Paragraph><ParagraphNum/><ParagraphSentence>
  <Sentence><Ruby>艀<Rt>はしけ</Rt></Ruby>は、係留できる。</Sentence>
  <Sentence>ただし、夜を除く。</Sentence></ParagraphSentence>
  <Item><ItemTitle>一</ItemTitle><ItemSentence><Column><Sentence>桟橋</Sentence></Column><Column><Sentence>三日</Sentence></Column></ItemSentence></Item></Paragraph>
 <Paragraph><ParagraphNum>２</ParagraphNum><ParagraphSentence><Sentence>筏も同じ。</Sentence></ParagraphSentence></Paragraph></Article>
<Article Num="4:8"><ArticleTitle>第四条から第八条まで</ArticleTitle></Article></Chapter></MainProvision>
<SupplProvision><Article Num="1"><ArticleTitle>第一条</ArticleTitle></Article></SupplProvision></Law>`
	riteval = `<dataset>
<pair id="R05-01-A" label="y">
<t1>
(Mooring)
Article 9-2(1) A rule.
Article 4, paragraph (2) is not a heading.
(Fees)
Article 10
A fee &amp; a toll.
</t1>
<t2>
  A statement.
</t2>
</pair>
<pair id="R05-01-I"><t1>第三百九十八条の二　本文。
第五条第一項の規定を準用する。</t1><t2>文。</t2></pair>
<pair id="R05-02-A" label="N"><article>9-2</article></pair>
</dataset>`
)

func TestParseCode(t *testing.T) {
	for text, want := range map[string][]Article{
		englishCode: {
			{"1", "(Mooring (Short Stays))", "Article 1  (1) A boat may moor at:\n(i) a pier (if free)", 5},
			{"2", "", "Article 2  A raft is a boat.\nArticle 1 applies to it.", 7},
			{"12-2", "(Waiver)", "Article 12-2  A fee may be waived.", 19},
		},
		civilXML: {{"9-2", "（見本）", "第九条の二　本文。\n２　次項。", 1}},
		eGovXML:  {{"3-2", "（係留）", "第三条の二　艀は、係留できる。ただし、夜を除く。\n一　桟橋　三日\n２　筏も同じ。", 2}},
	} {
		if got, err := ParseCode("f", text); err != nil || !reflect.DeepEqual(got, want) {
			t.Errorf("got %+v, %v\nwant %+v", got, err, want)
		}
	}
}

func TestParsePairs(t *testing.T) {
	for text, want := range map[string][]Pair{
		riteval: {
			{ID: "R05-01-A", Statement: "A statement.", Label: "Y", File: "f", Line: 2, Articles: []Article{
				{"9-2", "(Mooring)", "Article 9-2(1) A rule.\nArticle 4, paragraph (2) is not a heading.", 5},
				{"10", "(Fees)", "Article 10\nA fee & a toll.", 8},
			}},
			{ID: "R05-01-I", Statement: "文。", File: "f", Line: 15, Articles: []Article{{"398-2", "", "第三百九十八条の二　本文。\n第五条第一項の規定を準用する。", 15}}},
			{ID: "R05-02-A", Label: "N", File: "f", Line: 17, Articles: []Article{{Number: "9-2", Line: 17}}},
		},
		"id,label\n\nR07-01-A\tY\n\"R07-01-I\";no\n": {{ID: "R07-01-A", Label: "Y", File: "f", Line: 3}, {ID: "R07-01-I", Label: "N", File: "f", Line: 4}},
	} {
		if got, err := ParsePairs("f", text); err != nil || !reflect.DeepEqual(got, want) {
			t.Errorf("got %+v, %v\nwant %+v", got, err, want)
		}
	}
}

func TestFaultsNameTheirLine(t *testing.T) {
	pairs := func(text string) error { _, err := ParsePairs("f", text); return err }
	code := func(text string) error { _, err := ParseCode("f", text); return err }
	for want, err := range map[string]error{
		"f:3: broken XML: element <t2> closed by </pair>": pairs("<d>\n<pair id='a'><t2>\n</pair></d>"),
		"f:2: broken XML: unexpected EOF":                 pairs("<d>\n<pair id='a'>"),
		"f:2: pair a: the label is":                       pairs("<d>\n<pair id='a' label='maybe'/></d>"),
		"f:2: a pair needs an id":                         pairs("<d>\n<pair/></d>"),
		"f:1: pair a holds more than one":                 pairs("<pair id='a'><pair id='b'/></pair>"),
		"f:2: want a question's id and Y or N":            pairs("R1-1 Y\nR1-2 maybe"),
		"f: no questions":                                 pairs("<d/>"),
		"f:1: XML elements nest more than 100":            pairs(strings.Repeat("<a>", 1<<20)),
		"f:1: the XML has more than 2000000":              pairs(strings.Repeat("<a/>", 1<<20)),
		"f:2: article 1 already starts on line 1":         code("Article 1  A.\nArticle 1  B."),
		`f:2: num="x" is not`:                             code("<a>\n<Article num='x'><text>t</text></Article></a>"),
		"f:1: article 1 has no text":                      code("<Article num='1'/>"),
		"f: no articles":                                  code("Prose."),
	} {
		if err == nil || !strings.HasPrefix(err.Error(), want) {
			t.Errorf("got %v, want %s", err, want)
		}
	}
}

func TestGroups(t *testing.T) {
	pair := func(id, statement, article string) Pair {
		return Pair{ID: id, Statement: statement, Articles: []Article{{Body: article}}}
	}
	pairs := []Pair{
		pair("H30-1-A", "right", "x"), pair("H30-1-I", "wrong", "y"), pair("R01-7-A", "wrong", "y"),
		pair("R01-8-A", "right", "z"), pair("R01-9-A", "other", "z"),
	}
	for byArticles, want := range map[bool][]int{false: {0, 0, 0, 3, 4}, true: {0, 0, 0, 3, 3}} {
		names := Groups(pairs, byArticles)
		for i, name := range names {
			if slices.Index(names, name) != want[i] {
				t.Errorf("byArticles %v: groups %v, want the pattern %v", byArticles, names, want)
			}
		}
	}
}

// The two files were made from one text by different programs. Captions are left
// out, because civil.xml cuts them short at a ruby reading.
func TestEGovAgreesWithCivilXML(t *testing.T) {
	data := os.Getenv("COLIEEFLOW_DATA")
	if data == "" {
		t.Skip("COLIEEFLOW_DATA is not set")
	}
	read := func(name string) map[string]string {
		articles, err := ReadCode(t.Context(), filepath.Join(data, name))
		if err != nil {
			t.Fatal(err)
		}
		texts := map[string]string{}
		for _, a := range articles {
			heading, _, _ := strings.Cut(a.Body, "　")
			if number, _ := Number(heading); number != a.Number {
				t.Errorf("%s: %s read as %q, want %s", name, heading, number, a.Number)
			}
			if Compare(a.Number, "724-2") <= 0 {
				texts[a.Number] = strings.Join(strings.Fields(a.Body), "")
			}
		}
		return texts
	}
	eGov, civil := read("egov/civil_code.xml"), read("statute-ja/civil.xml")
	if len(eGov) < 768 || len(eGov) != len(civil) {
		t.Errorf("%d and %d articles", len(eGov), len(civil))
	}
	for number, want := range civil {
		if eGov[number] != want {
			t.Errorf("article %s:\n%s\n%s", number, eGov[number], want)
		}
	}
}

func FuzzParse(f *testing.F) {
	for _, seed := range []string{englishCode, civilXML, eGovXML, riteval, "R07-01-A\tY\n"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		articles, codeErr := ParseCode("f", text)
		pairs, pairsErr := ParsePairs("f", text)
		for _, err := range []error{codeErr, pairsErr} {
			if e, ok := errors.AsType[*engine.InputError](err); err != nil && (!ok || e.Line > 1+strings.Count(text, "\n")) {
				t.Errorf("not an input error on a line of the file: %v", err)
			}
		}
		for _, p := range pairs {
			articles = append(articles, p.Articles...)
		}
		for _, a := range articles {
			if again, _ := Number(a.Number); again != a.Number {
				t.Errorf("the id %q reads as %q", a.Number, again)
			}
		}
	})
}
