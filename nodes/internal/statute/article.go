package statute

import (
	"regexp"
	"strings"
)

// An Article is one article of a code or of a question's <t1>.
type Article struct {
	// Number is empty for text that stands before the first article.
	Number  string
	Caption string
	// Body starts with the article's heading.
	Body string
	Line int
}

// Text returns the article as it is printed: the caption, then the body.
func (a Article) Text() string { return strings.TrimSpace(a.Caption + "\n" + a.Body) }

const space = `[\s\p{Zs}]`

var (
	// A number followed by anything else, such as 第一項 or a comma, is a reference.
	quotedHeading = regexp.MustCompile(`^((?i:article)` + space + `+` + englishNumber + `|` + japaneseNumber + `)(?:` + space + `|$|\(1\))`)
	// In a whole code, "Article 5 applies ..." can also open a paragraph.
	codeHeading = regexp.MustCompile(`^((?i:article)` + space + `+` + englishNumber + `)(?:` + space + `{2}|\t|$|` + space + `?\(1\)|` + space + `[A-Z])` +
		`|^(` + japaneseNumber + `)(?:` + space + `|$)`)

	deletedRange = regexp.MustCompile(`(?i)^articles?` + space + `+(?:from` + space + `+)?` + englishNumber +
		`(?:,?` + space + `+(?:(?:to|through|and)` + space + `+)?(?:article` + space + `+)?` + englishNumber + `)+(?:` + space + `+deleted\.?)?$` +
		`|^` + japaneseNumber + `(?:から|及び)` + japaneseNumber + `(?:まで)?` + space + `*削除$`)
	deletedArticle = regexp.MustCompile(`(?i)^(?:article` + space + `+` + englishNumber + `|` + japaneseNumber + `)?` + space + `*(?:deleted\.?|削除)?$`)
	division       = regexp.MustCompile(`^(?:(?i:part|chapter|section|subsection|division)` + space + `+[0-9IVXL]+(?:-[0-9]+)?(?:$|` + space + `+[^a-z\s])` +
		`|第` + numeral + `[編章節款目](?:の` + numeral + `)*(?:$|` + space + `))`)
	enumerator = regexp.MustCompile(`^[(（](?:[0-9０-９]+|[ivxl]+|[a-z])[)）]$`)
)

// isCaption reports whether the line is one phrase in parentheses, unlike
// "(ii) a pledge (if any)".
func isCaption(line string) bool {
	depth := 0
	for i, r := range line {
		switch r {
		case '(', '（':
			depth++
		case ')', '）':
			depth--
		}
		if depth <= 0 {
			return i > 0 && line[i:] == string(r) && !enumerator.MatchString(line)
		}
	}
	return false
}

// splitArticles cuts running text, which starts on firstLine of its file, into
// articles. In a whole code it also drops the headings of parts and chapters
// and the ranges of deleted articles.
func splitArticles(text string, firstLine int, wholeCode bool) []Article {
	heading := quotedHeading
	if wholeCode {
		heading = codeHeading
	}
	var (
		articles []Article
		current  = Article{Line: firstLine}
		body     []string
	)
	start := func(next Article) {
		if current.Body = strings.Join(body, "\n"); current.Body != "" {
			articles = append(articles, current)
		}
		current, body = next, nil
	}
	takeCaption := func() (caption string) {
		if n := len(body); n > 0 && isCaption(body[n-1]) {
			caption, body = body[n-1], body[:n-1]
		}
		return caption
	}
	for i, line := range strings.Split(text, "\n") {
		if line = strings.TrimSpace(line); line == "" {
			continue
		}
		if wholeCode && (division.MatchString(line) || deletedRange.MatchString(line)) {
			takeCaption()
			start(Article{Line: firstLine + i})
			continue
		}
		if m := heading.FindStringSubmatch(line); m != nil {
			if number, ok := Number(strings.Join(strings.Fields(strings.Join(m[1:], "")), "")); ok {
				start(Article{Number: number, Caption: takeCaption(), Line: firstLine + i})
			}
		}
		body = append(body, line)
	}
	start(Article{})
	return articles
}
