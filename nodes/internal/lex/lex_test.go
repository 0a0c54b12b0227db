package lex

import (
	"regexp"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"
)

func hashes(words ...string) []uint64 {
	var out []uint64
	for _, w := range words {
		out = append(out, hashWord(w))
	}
	return out
}

func TestWordsAgreeWithARegularExpression(t *testing.T) {
	word := regexp.MustCompile(`[\pL\pN_]+`)
	letters := []rune("éÉß’—\u00a0")
	for r := range rune(128) {
		letters = append(letters, r)
	}
	part := rapid.OneOf(rapid.StringOf(rapid.RuneFrom(letters)), rapid.StringMatching(`[a-zA-Z0-9]{1,70}`))
	s := Options{}.Scanner()
	rapid.Check(t, func(t *rapid.T) {
		text := strings.Join(rapid.SliceOf(part).Draw(t, "parts"), "")
		if want := hashes(word.FindAllString(strings.ToLower(text), -1)...); !slices.Equal(s.Words(text), want) {
			t.Fatalf("wrong words for %q", text)
		}
	})
}

func TestWords(t *testing.T) {
	for _, c := range []struct {
		opt  Options
		text string
		want []string
	}{
		{Options{}, "See <FRAGMENT_SUPPRESSED>, on [DATE_SUPPRESSED] only", []string{"see", "on", "only"}},
		{Options{}, "民法第９条、ＡＢＣ", []string{"民法", "法第", "9", "条", "abc"}},
		{Options{}, "de\u0301cision bad\xffbyte", []string{"décision", "bad", "byte"}},
		{Options{Stop: true}, "The rule of THE courts", []string{"rule", "courts"}},
		{Options{Stem: true, Stop: true}, "Appeals were appealed unconstitutionally", []string{"appeal", "appeal", "unconstitut"}},
	} {
		if !slices.Equal(c.opt.Scanner().Words(c.text), hashes(c.want...)) {
			t.Errorf("%q does not give %q", c.text, c.want)
		}
	}
}

func TestNgramsKeepOrder(t *testing.T) {
	for text, opt := range map[string]Options{"a b a b": {Ngrams: []int{2, 5}}, "甲乙、甲乙": {Ngrams: []int{2}, Chars: true}} {
		if got := opt.Scanner().Terms(text); len(got) != 3 || got[0] != got[2] || got[0] == got[1] {
			t.Errorf("%q gives %x", text, got)
		}
	}
}

func TestAMarkerHasNoLetters(t *testing.T) {
	letters := func(text string) []uint64 { return Options{Ngrams: []int{4}, Chars: true}.Scanner().Terms(text) }
	if got, want := letters("See <FRAGMENT_SUPPRESSED> at 12"), letters("See at 12"); len(want) != 4 || !slices.Equal(got, want) {
		t.Errorf("got %x, want %x", got, want)
	}
}

func TestCitations(t *testing.T) {
	text := "<FRAGMENT_SUPPRESSED> DATE_SUPPRESSED [REFERENCE_SUPPRESSED],CITATION_SUPPRESSED"
	var got []string
	for _, s := range Citations(text) {
		got = append(got, text[s.Start:s.End])
	}
	if want := []string{"FRAGMENT_SUPPRESSED", "REFERENCE_SUPPRESSED", "CITATION_SUPPRESSED"}; !slices.Equal(got, want) {
		t.Errorf("got %q", got)
	}
}

func TestNumbersAgreeWithARegularExpression(t *testing.T) {
	number := regexp.MustCompile(`[0-9]+`)
	rapid.Check(t, func(t *rapid.T) {
		text := rapid.StringOf(rapid.RuneFrom([]rune("/09:aaaa  ±¹"))).Draw(t, "text")
		var got []string
		for start, end := range Numbers(text) {
			got = append(got, text[start:end])
		}
		if !slices.Equal(got, number.FindAllString(text, -1)) {
			t.Fatalf("got %q", got)
		}
	})
}
