package statute

import (
	"regexp"
	"slices"
	"strings"

	"colieeflow/nodes/ir"
)

// widestRange is the most articles that one range may link. A reference to a
// whole chapter says little about any article in it.
const widestRange = 30

// Links holds the cross-references of a code. Articles are named by their place
// in IDs.
type Links struct {
	// IDs is in the order of the code.
	IDs            []string
	Cites, CitedBy [][]int
}

// NewLinks finds the references between the articles of a code.
func NewLinks(code ir.Docs) Links {
	ids, _ := code.Texts()
	slices.SortFunc(ids, Compare)
	l := Links{IDs: ids, Cites: make([][]int, len(ids)), CitedBy: make([][]int, len(ids))}
	for from, id := range ids {
		l.Cites[from] = l.Mentioned(code.Whole(id), from)
		for _, to := range l.Cites[from] {
			l.CitedBy[to] = append(l.CitedBy[to], from)
		}
	}
	return l
}

// Place returns where an article is in IDs, or would be.
func (l Links) Place(id string) (int, bool) { return slices.BinarySearchFunc(l.IDs, id, Compare) }

// Mentioned returns the other articles to which a text refers, in order. from is
// the place of the article that holds the text, or -1.
func (l Links) Mentioned(text string, from int) []int {
	var places []int
	for _, lang := range []grammar{english, japanese} {
		for _, at := range lang.list.FindAllStringIndex(text, -1) {
			if !lang.foreign(text[:at[0]], text[at[1]:]) {
				places = append(places, l.listed(lang, text[at[0]:at[1]], from)...)
			}
		}
	}
	slices.Sort(places)
	return slices.DeleteFunc(slices.Compact(places), func(p int) bool { return p == from })
}

// listed resolves a list such as "Articles 3, 5 through 9 and the preceding Article".
func (l Links) listed(lang grammar, list string, from int) []int {
	var places []int
	previous, previousEnd := -1, 0
	for _, at := range lang.item.FindAllStringIndex(list, -1) {
		start, end, ok := l.span(list[at[0]:at[1]], from)
		if !ok {
			continue
		}
		if previous >= 0 && end-previous <= widestRange && lang.through.MatchString(list[previousEnd:at[0]]) {
			start = min(start, previous)
		}
		for p := start; p < end; p++ {
			places = append(places, p)
		}
		previous, previousEnd = start, at[1]
	}
	return places
}

var counts = map[string]int{
	"two": 2, "three": 3, "four": 4, "five": 5, "six": 6, "seven": 7, "eight": 8, "nine": 9,
}

// span returns the places from start up to end that one item of a list names.
// An article that the code lacks has an empty span, which can still bound a range.
func (l Links) span(item string, from int) (start, end int, ok bool) {
	if id, ok := Number(item); ok {
		// No branch is numbered 1: 第十条の一部 is "a part of Article 10".
		place, found := l.Place(strings.TrimSuffix(id, "-1"))
		if found {
			return place, place + 1, true
		}
		return place, place, true
	}
	item = strings.ToLower(item)
	n := 1
	for word := range strings.FieldsSeq(item) {
		n = max(n, counts[word])
	}
	if written := numerals.FindString(item); written != "" {
		n, _ = value(written)
	}
	switch {
	case from < 0 || n > widestRange:
	case strings.Contains(item, "preceding"), strings.HasPrefix(item, "前"):
		return max(from-n, 0), from, true
	case strings.Contains(item, "following"), strings.Contains(item, "next"), strings.HasPrefix(item, "次"):
		return from + 1, min(from+1+n, len(l.IDs)), true
	}
	return 0, 0, false
}

// A grammar is how one language writes references.
type grammar struct {
	// list matches references that are joined by conjunctions, and item each of them.
	list, item *regexp.Regexp
	// through matches what stands between the two ends of a range.
	through *regexp.Regexp
	// foreign reports whether the text around a list places it in another law.
	foreign func(before, after string) bool
}

const (
	englishCount    = `(?:(?:two|three|four|five|six|seven|eight|nine) )?`
	englishRelative = englishCount + `(?:preceding|following|next) ` + englishCount + `articles?\b`
	englishNamed    = `(?:(?:the )?` + englishRelative + `|articles?` + space + englishNumber + `)`
	englishJoin     = `(?:,? (?:and|or|through|to) |, )`
	englishParts    = `(?:(?:` + englishJoin + `| )?(?:(?:paragraph|item)s? )?\([0-9a-z]+\))*`

	japaneseRelative = `[前次][二三四五六七八九十]?条`
	japaneseItem     = `(?:` + japaneseNumber + `|` + japaneseRelative + `)`
	japaneseJoin     = `(?:第` + numeral + `[項号]|本文|ただし書|[前後]段|各[項号]|から|まで|、|及び|並びに|又は|若しくは)`
)

var (
	otherLaw = regexp.MustCompile(`^,? of (?:the|that|said) (?:same |said )?(?:(?:[A-Z][\w-]* )*(?:Act|Law|Order)\b|Code of|(?:[A-Z][\w-]* )+Code)`)

	english = grammar{
		list: regexp.MustCompile(`(?i)\b` + englishNamed + englishParts + `(?:` + englishJoin + `(?:` + englishNamed + `|` + englishNumber + `)` + englishParts + `)*`),
		// A number in parentheses is a paragraph's, and span turns it down.
		item:    regexp.MustCompile(`(?i)` + englishRelative + `|\(?` + englishNumber),
		through: regexp.MustCompile(`(?i) (?:through|to) (?:the |articles?` + space + `)?$`),
		foreign: func(_, after string) bool {
			return otherLaw.MatchString(after) && !strings.HasPrefix(strings.TrimPrefix(after, ","), " of the Civil Code")
		},
	}
	japanese = grammar{
		list:    regexp.MustCompile(japaneseItem + `(?:` + japaneseJoin + `+` + japaneseItem + `)*`),
		item:    regexp.MustCompile(japaneseItem),
		through: regexp.MustCompile(`から$`),
		foreign: func(before, _ string) bool {
			// 号） closes a law's number, as in 仲裁法（平成十五年法律第百三十八号）.
			named := slices.ContainsFunc([]string{"法", "法律", "令", "規則", "号）"}, func(end string) bool { return strings.HasSuffix(before, end) })
			return named && !strings.HasSuffix(before, "民法")
		},
	}
)
