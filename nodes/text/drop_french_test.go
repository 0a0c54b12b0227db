package text

import (
	"strings"
	"testing"
	"unicode/utf8"
	"unsafe"

	"colieeflow/nodes/internal/nodetest"
	"colieeflow/nodes/ir"
)

const (
	englishLine = "[1] The officer refused the claim and gave no reasons for it.\n"
	frenchLines = "Le demandeur soutient que la décision\ncontestée, déraisonnable,\n\nn’est pas fondée sur l'ensemble de la preuve.\n"
)

func TestFrenchIsRemoved(t *testing.T) {
	oneLine := strings.NewReplacer("\n", " ").Replace
	long := oneLine(strings.Repeat(englishLine, 4))
	for text, want := range map[string]string{
		englishLine + frenchLines + "<FRAGMENT_SUPPRESSED>\n" + englishLine: englishLine + "<FRAGMENT_SUPPRESSED>\n" + englishLine,
		frenchLines + englishLine + strings.ToUpper(frenchLines):            englishLine,
		long + oneLine(frenchLines) + long:                                  long + long,
	} {
		docs, notes := nodetest.Run(t, DropFrench{Docs: ir.Docs{Items: []ir.Doc{{ID: "a", Text: text, Year: 2001}}}, Lead: 4, Enabled: true})
		if got := docs.Items[0]; got.Text != want || got.Year != 2001 || !strings.Contains(notes, "1 of 1 texts") {
			t.Errorf("got %q, %d, notes %q; want %q", got.Text, got.Year, notes, want)
		}
	}
}

func TestTextsThatKeepTheirFrench(t *testing.T) {
	for name, c := range map[string]struct {
		text    string
		enabled bool
	}{
		"a name":            {englishLine + "Société de la Place des Arts\n" + englishLine, true},
		"Latin":             {"A de facto trial de novo, en banc, is in the rules of the court.\n", true},
		"a list of names":   {strings.Repeat("Jean de Roy\nAnn Lee\nBob Ray\nCy Fox\n", 5) + englishLine, true},
		"French throughout": {frenchLines, true},
		"switched off":      {englishLine + frenchLines, false},
	} {
		docs, _ := nodetest.Run(t, DropFrench{Docs: ir.Docs{Items: []ir.Doc{{Text: c.text}}}, Lead: 4, Enabled: c.enabled})
		if got := docs.Items[0].Text; got != c.text || unsafe.StringData(got) != unsafe.StringData(c.text) {
			t.Errorf("%s: the text was changed or copied: %q", name, got)
		}
	}
}

func FuzzWithoutFrench(f *testing.F) {
	f.Add(englishLine+frenchLines, uint8(1))
	f.Add("de la é", uint8(200))
	f.Add("éé’", uint8(250))
	f.Fuzz(func(t *testing.T, part string, repeats uint8) {
		text := strings.Repeat(strings.ToValidUTF8(part, ""), int(repeats))
		got := withoutFrench(text, 4)
		if !utf8.ValidString(got) {
			t.Fatalf("a character was split: %q", got)
		}
		for word := range strings.FieldsSeq(got) {
			var found bool
			if _, text, found = strings.Cut(text, word); !found {
				t.Fatalf("%q is not in the text, in this order", word)
			}
		}
	})
}

func BenchmarkWithoutFrench(b *testing.B) {
	text := strings.Repeat(strings.Repeat(englishLine, 60)+frenchLines, 10)
	b.SetBytes(int64(len(text)))
	for b.Loop() {
		withoutFrench(text, 4)
	}
}
