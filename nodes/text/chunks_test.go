package text

import (
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"colieeflow/nodes/ir"
)

func TestChunksCoverEveryWordOnce(t *testing.T) {
	ctx := t.Context()
	rapid.Check(t, func(t *rapid.T) {
		text := rapid.StringOf(rapid.RuneFrom([]rune("abé. \n\u00a0"))).Draw(t, "text")
		n := Chunks{Docs: ir.NewDocs([]ir.Doc{{ID: "a", Text: text, Year: 2001}}), Words: rapid.IntRange(1, 9).Draw(t, "words")}
		n.Overlap = rapid.IntRange(0, n.Words-1).Draw(t, "overlap")
		got, err := n.Run(ctx)
		if err != nil || len(got.Items) == 0 {
			t.Fatal(got, err)
		}
		var all []string
		for i, chunk := range got.Items {
			words := strings.Fields(chunk.Text)
			if len(words) > n.Words || chunk.Year != 2001 {
				t.Fatalf("bad chunk %+v", chunk)
			}
			all = append(all, words[min(i, 1)*n.Overlap:]...)
		}
		if !slices.Equal(all, strings.Fields(text)) {
			t.Fatalf("got %q", all)
		}
	})
}

func TestPiecesOfOneText(t *testing.T) {
	one := func(text string) ir.Docs { return ir.NewDocs([]ir.Doc{{ID: "q", Text: text}}) }
	for name, c := range map[string]struct {
		run  func() (ir.Docs, error)
		want []string
	}{
		"japanese": {func() (ir.Docs, error) { return Chunks{Docs: one("甲は乙を"), Words: 2}.Run(t.Context()) }, []string{"甲は", "乙を"}},
		"most":     {func() (ir.Docs, error) { return Chunks{Docs: one("a b c"), Words: 1, Most: 2}.Run(t.Context()) }, []string{"a", "b"}},
		"every form": {func() (ir.Docs, error) {
			return Windows{Docs: one("FRAGMENT_SUPPRESSED a b DATE_SUPPRESSED c [CITATION_SUPPRESSED] d e f\n(<REFERENCE_SUPPRESSED>)."), Before: 1, After: 2}.Run(t.Context())
		}, []string{"FRAGMENT_SUPPRESSED a b", "c [CITATION_SUPPRESSED] d e", "f\n(<REFERENCE_SUPPRESSED>)."}},
		"a list": {func() (ir.Docs, error) {
			return Windows{Docs: one("a b FRAGMENT_SUPPRESSED and FRAGMENT_SUPPRESSED c d"), Before: 1, After: 1, Merge: 1}.Run(t.Context())
		}, []string{"b FRAGMENT_SUPPRESSED and FRAGMENT_SUPPRESSED c"}},
		"paragraph": {func() (ir.Docs, error) {
			return Windows{Docs: one("[1] a\n[2] b\n[1999] FRAGMENT_SUPPRESSED c\n[3] d"), Before: 9, After: 9, Paragraph: true}.Run(t.Context())
		}, []string{"[2] b\n[1999] FRAGMENT_SUPPRESSED c"}},
		"no marker": {func() (ir.Docs, error) { return Windows{Docs: one("a b c d"), Before: 1, After: 1}.Run(t.Context()) }, []string{"a b", "c d"}},
	} {
		docs, err := c.run()
		var got []string
		for _, d := range docs.Items {
			got = append(got, d.Text)
		}
		if err != nil || !slices.Equal(got, c.want) {
			t.Errorf("%s: got %q, %v", name, got, err)
		}
	}
}
