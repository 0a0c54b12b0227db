package statute

import (
	"slices"
	"strings"
	"testing"

	"colieeflow/nodes/ir"
)

func sampleLinks() Links {
	var items []ir.Doc
	for id := range strings.FieldsSeq("1 2 3 3-2 4 8 9 10 11 12") {
		items = append(items, ir.Doc{ID: id})
	}
	return NewLinks(ir.NewDocs(items))
}

func TestMentioned(t *testing.T) {
	links := sampleLinks()
	from, _ := links.Place("10")
	for text, want := range map[string]string{
		"Article 10 The provisions of Article 3-2 apply within 12 days.":           "3-2",
		"Articles 2 through 4 and Article 12":                                      "2 3 3-2 4 12",
		"Articles 1, 3 and 5 to 9":                                                 "1 3 8 9",
		"Article 1, paragraphs (2) through (4) and Article 8":                      "1 8",
		"Article 4, paragraph (2) through the preceding Article":                   "4 8 9",
		"the preceding two Articles, the preceding paragraph or the next Article":  "8 9 11",
		"the three preceding Articles":                                             "4 8 9",
		"Article 2, item (i) of the Arbitration Act, Article 3 of the Penal Code":  "",
		"Article 2 of the Code of Civil Procedure and Article 3 of the Civil Code": "3",
		"第十条　第三条の二の規定は、前条第二項の場合に準用する。":                                             "3-2 9",
		"第二条から第四条まで及び第十二条":                                                         "2 3 3-2 4 12",
		"第一条第二項から第四項まで及び第八条":                                                       "1 8",
		"前三条及び次条":                                                                  "4 8 9 11",
		"第五条から前条まで":                                                                "8 9",
		"民法第１条の一部、第九十九条":                                                           "1",
		"仲裁法（平成十五年法律第百三十八号）第二条第一項及び第三条に規定する同法第四条":                                  "",
	} {
		var got []string
		for _, place := range links.Mentioned(text, from) {
			got = append(got, links.IDs[place])
		}
		if !slices.Equal(got, strings.Fields(want)) {
			t.Errorf("%s: got %v, want %s", text, got, want)
		}
	}
}

func FuzzMentioned(f *testing.F) {
	f.Add("Articles 2 through 4 and the preceding nine Articles", uint8(1))
	f.Add("次条から第十二条まで及び前十条", uint8(10))
	links := sampleLinks()
	f.Fuzz(func(t *testing.T, text string, n uint8) {
		from := int(n)%(len(links.IDs)+1) - 1
		for _, place := range links.Mentioned(text, from) {
			if place < 0 || place >= len(links.IDs) || place == from {
				t.Errorf("place %d from %d", place, from)
			}
		}
	})
}
