package features

import (
	"slices"
	"strings"

	"github.com/cespare/xxhash/v2"

	"colieeflow/nodes/internal/lex"
)

// A profile is what features.legal reads from one case. Names are sorted sets of
// hashes. The readers are written by hand, since regexp manages only 10 MB a second.
type profile struct {
	year                                  int
	domain, kind                          int // from 1; 0 is unknown
	judges, provisions, charges, entities []uint64
	logLength, logParagraphs              float64
}

const (
	// openingBytes is the part of a case that says what it is about.
	openingBytes = 6000
	// headingBytes is the part, at each end, that names its judges.
	headingBytes = 600
	// actReach is how far after a section's number its Act may be named.
	actReach = 100
)

func nameOf(words ...string) uint64 {
	return xxhash.Sum64String(strings.ToLower(strings.Join(words, " ")))
}

func set(names []uint64) []uint64 {
	slices.Sort(names)
	return slices.Clone(slices.Compact(names))
}

var keywordOptions = lex.Options{Stem: true}

// A classifier maps the first word of each keyword to the keyword.
type classifier struct {
	keywords map[uint64][]keyword
	classes  int
}

type keyword struct {
	class int
	words []uint64
}

func newClassifier(lists map[string][]string) classifier {
	c, s := classifier{map[uint64][]keyword{}, len(lists)}, keywordOptions.Scanner()
	for i, list := range sortedValues(lists) {
		for _, text := range list {
			words := slices.Clone(s.Words(text))
			c.keywords[words[0]] = append(c.keywords[words[0]], keyword{i + 1, words})
		}
	}
	return c
}

// classify returns the class with the most keywords among the words, or 0.
func (c classifier) classify(words []uint64) int {
	counts := make([]int, c.classes+1)
	for i, w := range words {
		for _, k := range c.keywords[w] {
			if slices.Equal(k.words, words[i:min(i+len(k.words), len(words))]) {
				counts[k.class]++
			}
		}
	}
	return slices.Index(counts, slices.Max(counts))
}

func letterRuns(text string) []string {
	return strings.FieldsFunc(text, func(r rune) bool { return r < 0x80 && !isLetter(byte(r)) || r >= 0x2000 })
}

// judges reads the surnames in "Okafor J.", "Okafor, J.A." and "Justice Okafor"
// from the heading and the signature.
func judges(text string) []uint64 {
	if len(text) > 2*headingBytes {
		text = text[:headingBytes] + "\n" + text[len(text)-headingBytes:]
	}
	var names []uint64
	words := letterRuns(text)
	for i, word := range words {
		name := ""
		switch {
		case i > 0 && (word == "J" || word == "JJ" || word == "JA" || word == "CJ"):
			name = words[i-1]
		case i > 0 && i+1 < len(words) && strings.EqualFold(word, "justice") && slices.Contains([]string{"mr", "mrs", "ms", "madam", "honourable", "chief"}, strings.ToLower(words[i-1])):
			name = words[i+1]
		}
		if len(name) > 2 && isCapital(name[0]) && !strings.HasSuffix(name, "SUPPRESSED") {
			names = append(names, nameOf(name))
		}
	}
	return set(names)
}

// provisions reads the (Act, section) pairs in "section 96 of the Sample Act" and
// "s. 96(2)". An Act is known by the last two words of its title; "the Act", or no
// Act at all, means the last one named.
func provisions(text string, offences map[uint64]bool) (all, charges []uint64) {
	var act uint64
	for at, end := range lex.Numbers(text) {
		if !followsSection(text[:at]) {
			continue
		}
		for end+1 < len(text) && text[end] == '.' && isDigit(text[end+1]) {
			for end++; end < len(text) && isDigit(text[end]); {
				end++
			}
		}
		if named := actIn(text[end:min(end+actReach, len(text))]); named != 0 {
			act = named
		}
		provision := act + xxhash.Sum64String(text[at:end])
		if all = append(all, provision); offences[act] {
			charges = append(charges, provision)
		}
	}
	return set(all), set(charges)
}

func followsSection(before string) bool {
	for _, word := range [...]string{"ection", "ections", "rticle", " s.", " ss."} {
		if n := len(before) - 1; n > 0 && (before[n] == ' ' || before[n] == '\n') && strings.HasSuffix(before[:n], word) {
			return true
		}
	}
	return false
}

// actIn returns the first Act that a text names, or 0.
func actIn(text string) uint64 {
	previous := ""
	for at := 0; at < len(text); at++ {
		if !isCapital(text[at]) {
			continue
		}
		start := at
		for at < len(text) && isLetter(text[at]) {
			at++
		}
		switch word := text[start:at]; word {
		case "Constitution", "Charter":
			return nameOf(word)
		case "Act", "Code", "Regulations", "Rules", "Convention":
			if previous == "" || previous == "The" || !strings.HasSuffix(strings.TrimRight(text[:start], " \n"), previous) {
				return 0
			}
			return nameOf(previous, word)
		default:
			previous = word
		}
	}
	return 0
}

// entities reads the runs of two or more capitalised words. One alone is more
// often the start of a sentence than a name.
func entities(text string) []uint64 {
	var names []uint64
	for at := 0; at < len(text); at++ {
		if !isCapital(text[at]) || at > 0 && (isLetter(text[at-1]) || text[at-1] == '_') {
			continue
		}
		var name uint64
		words := 0
		for at+1 < len(text) && isCapital(text[at]) && text[at+1]-'a' < 26 {
			start := at
			for at < len(text) && isLetter(text[at]) {
				at++
			}
			if word := text[start:at]; word != "The" && word != "In" {
				name, words = name*31+xxhash.Sum64String(word), words+1
			}
			if at == len(text) || text[at] != ' ' && text[at] != '\n' {
				break
			}
			at++
		}
		if words > 1 {
			names = append(names, name)
		}
	}
	return set(names)
}

// paragraphs counts the lines that start with a number, as [12] or 12. does.
func paragraphs(text string) (n int) {
	for line := range strings.Lines(text) {
		line = strings.TrimLeft(line, " \t[")
		digits := len(line) - len(strings.TrimLeft(line, "0123456789"))
		if digits > 0 && digits < 4 && digits < len(line) && line[digits] != ' ' {
			n++
		}
	}
	return n
}
