package statute

import (
	"regexp"
	"slices"
	"strings"

	"colieeflow/engine"
)

// ParseCode returns the live articles of a code, given as civil.xml, as e-Gov
// XML or as plain text.
func ParseCode(file, text string) ([]Article, error) {
	articles, err := anyForm(file, text)
	if err != nil {
		return nil, err
	}
	articles = slices.DeleteFunc(articles, func(a Article) bool { return a.Number == "" || deletedArticle.MatchString(a.Body) })
	if len(articles) == 0 {
		return nil, engine.BadInput(file, 0, `no articles: want <Article num="9-2"> elements, or lines that start with "Article 9-2" and two spaces`)
	}
	lines := map[string]int{}
	for _, a := range articles {
		if line, ok := lines[a.Number]; ok {
			return nil, engine.BadInput(file, a.Line, "article %s already starts on line %d", a.Number, line)
		}
		lines[a.Number] = a.Line
	}
	return articles, nil
}

func anyForm(file, text string) ([]Article, error) {
	if !isXML(text) {
		return splitArticles(text, 1, true), nil
	}
	root, err := parseXML(file, text)
	if err != nil {
		return nil, err
	}
	// e-Gov's supplementary provisions reuse the numbers of the main one.
	main := root.all("mainprovision")
	if len(main) > 0 {
		root = main[0]
	}
	var articles []Article
	for _, e := range root.all("article") {
		if strings.Contains(e.attr("num"), ":") {
			continue // a deleted range
		}
		a := Article{Line: e.line, Caption: e.textOf("caption"), Body: e.textOf("text")}
		if len(main) > 0 {
			var b strings.Builder
			writeEGov(&b, e)
			a.Caption, a.Body = e.textOf("articlecaption"), tidy(b.String())
		}
		var ok bool
		if a.Number, ok = Number(e.attr("num")); !ok {
			return nil, engine.BadInput(file, e.line, "num=%q is not an article number such as 9-2", e.attr("num"))
		}
		if a.Body == "" {
			return nil, engine.BadInput(file, e.line, "article %s has no text", a.Number)
		}
		articles = append(articles, a)
	}
	return articles, nil
}

var (
	eGovLabel = regexp.MustCompile(`^(?:articletitle|paragraphnum|itemtitle|subitem[0-9]+title)$`)
	eGovLine  = regexp.MustCompile(`^(?:paragraphsentence|itemsentence|subitem[0-9]+sentence|tablerow)$`)
)

// writeEGov lays an article out as it is printed: a line for each paragraph or
// item, with a wide space after its number.
func writeEGov(b *strings.Builder, e *element) {
	switch {
	case e.name == "articlecaption":
	case e.name == "sentence":
		b.WriteString(strings.TrimSpace(e.content()))
	case eGovLabel.MatchString(e.name):
		if label := strings.TrimSpace(e.content()); label != "" {
			b.WriteString(label + "　")
		}
	default:
		for _, c := range e.children {
			if c.name != "" {
				writeEGov(b, c)
			}
		}
		if e.name == "column" || e.name == "tablecolumn" {
			b.WriteString("　")
		} else if eGovLine.MatchString(e.name) {
			b.WriteString("\n")
		}
	}
}
