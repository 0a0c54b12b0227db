package statute

import (
	"strings"
	"unicode"

	"golang.org/x/text/width"

	"colieeflow/engine"
	"colieeflow/nodes/internal/textfile"
)

// A Pair is one question of Task 3 or 4. Any part but the id may be missing.
type Pair struct {
	ID        string
	Statement string
	// Articles come from <t1>, or without their text from <article> elements.
	Articles []Article
	// Label is "Y" or "N".
	Label string
	// Year is the year in the file's name, such as "R05".
	Year string
	File string
	Line int
}

// ParsePairs reads a riteval file, a simple file or an answer key.
func ParsePairs(file, text string) (pairs []Pair, err error) {
	if isXML(text) {
		pairs, err = parseRiteval(file, text)
	} else {
		pairs, err = parseKey(file, text)
	}
	if err == nil && len(pairs) == 0 {
		return nil, engine.BadInput(file, 0, `no questions: want <pair id="R05-01-A"> elements, or the lines of an answer key`)
	}
	return pairs, err
}

func parseRiteval(file, text string) ([]Pair, error) {
	root, err := parseXML(file, text)
	if err != nil {
		return nil, err
	}
	var pairs []Pair
	for _, e := range root.all("pair") {
		p := Pair{ID: textfile.ID(e.attr("id")), Statement: e.textOf("t2"), File: file, Line: e.line}
		if p.ID == "" || strings.ContainsFunc(p.ID, unicode.IsSpace) {
			return nil, engine.BadInput(file, e.line, "a pair needs an id without spaces, not %q", p.ID)
		}
		if len(e.all("pair")) > 0 || len(e.all("t2")) > 1 {
			return nil, engine.BadInput(file, e.line, "pair %s holds more than one question: is a </pair> misplaced?", p.ID)
		}
		if label := e.attr("label"); label != "" {
			if p.Label = yesOrNo(label); p.Label == "" {
				return nil, engine.BadInput(file, e.line, "pair %s: the label is %q, not Y or N", p.ID, label)
			}
		}
		if p.Articles, err = articlesOf(file, e); err != nil {
			return nil, err
		}
		pairs = append(pairs, p)
	}
	return pairs, nil
}

func articlesOf(file string, pair *element) ([]Article, error) {
	var articles []Article
	for _, e := range pair.all("article") {
		number, ok := Number(e.content())
		if !ok {
			return nil, engine.BadInput(file, e.line, "%.40q is not an article number such as 9-2", strings.TrimSpace(e.content()))
		}
		articles = append(articles, Article{Number: number, Line: e.line})
	}
	for _, e := range pair.all("t1") {
		if len(e.all("article")) == 0 {
			articles = append(articles, splitArticles(e.content(), e.line, false)...)
		}
	}
	return articles, nil
}

// parseKey reads lines such as "R07-01-A<TAB>Y". Later columns are ignored, so
// a run file serves too.
func parseKey(file, text string) ([]Pair, error) {
	var pairs []Pair
	first := true
	for n, line := range textfile.Lines(text) {
		fields := strings.FieldsFunc(line, func(r rune) bool { return unicode.IsSpace(r) || strings.ContainsRune(`,;|"`, r) })
		if len(fields) == 0 || strings.HasPrefix(fields[0], "#") || strings.HasPrefix(fields[0], "/*") {
			continue
		}
		// Question ids hold digits, and column titles do not.
		header := first && len(fields) > 1 && !strings.ContainsAny(fields[0], "0123456789")
		first = false
		switch {
		case len(fields) > 1 && yesOrNo(fields[1]) != "":
			pairs = append(pairs, Pair{ID: textfile.ID(fields[0]), Label: yesOrNo(fields[1]), File: file, Line: n})
		case !header:
			return nil, engine.BadInput(file, n, "want a question's id and Y or N, not %.60q", strings.TrimSpace(line))
		}
	}
	return pairs, nil
}

func yesOrNo(written string) string {
	switch strings.ToUpper(width.Fold.String(written)) {
	case "Y", "YES":
		return "Y"
	case "N", "NO":
		return "N"
	}
	return ""
}
