package statute

import (
	"context"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"colieeflow/engine"
	"colieeflow/nodes/internal/par"
	"colieeflow/nodes/internal/textfile"
)

// ReadCode reads the live articles of a code from a file.
func ReadCode(ctx context.Context, path string) ([]Article, error) {
	text, err := textfile.ReadUpTo(ctx, path, textfile.MaxTextSize)
	if err != nil {
		return nil, err
	}
	return ParseCode(path, text)
}

// A Choice says which files of a folder to read.
type Choice struct {
	// Language is "en", "jp", or "auto" for the only one there is.
	Language string
	// Year and Before are names of years, or empty.
	Year, Before string
}

// A source is a file of questions, with what its name says about it.
type source struct {
	path, year, language string
	simple               bool
}

var (
	officialPrefix = regexp.MustCompile(`(?i)^(?:riteval|simple_)`)
	officialName   = regexp.MustCompile(`(?i)^(riteval|simple)_([a-z]?[0-9]+)(?:_(en|jp|ja))?\.xml$`)
)

func sourceOf(path string) source {
	m := officialName.FindStringSubmatch(strings.ToLower(filepath.Base(path)))
	if m == nil {
		return source{path: path}
	}
	return source{path: path, simple: m[1] == "simple", year: strings.ToUpper(m[2]), language: strings.Replace(m[3], "ja", "jp", 1)}
}

// ReadPairs reads a file, or the chosen riteval and simple files of a folder.
// The pairs are sorted by id.
func ReadPairs(ctx context.Context, path string, choice Choice) ([]Pair, error) {
	sources := []source{sourceOf(path)}
	if info, err := os.Stat(path); err == nil && info.IsDir() {
		if sources, err = sourcesIn(ctx, path, choice.Language); err != nil {
			return nil, err
		}
	} else if sources[0].year == "" {
		sources[0].year = strings.ToUpper(choice.Year)
	}
	sources, err := choice.byYear(path, sources)
	if err != nil {
		return nil, err
	}
	byFile := make([][]Pair, len(sources))
	// Reading in order keeps the notes in order.
	texts := make([]string, len(sources))
	for i, s := range sources {
		if texts[i], err = textfile.ReadUpTo(ctx, s.path, textfile.MaxTextSize); err != nil {
			return nil, err
		}
	}
	err = par.For(ctx, len(sources), func(i int) (err error) {
		byFile[i], err = ParsePairs(sources[i].path, texts[i])
		for j := range byFile[i] {
			byFile[i][j].Year = sources[i].year
		}
		return err
	})
	if err != nil {
		return nil, err
	}
	pairs := slices.Concat(byFile...)
	slices.SortStableFunc(pairs, func(a, b Pair) int { return strings.Compare(a.ID, b.ID) })
	for i := 1; i < len(pairs); i++ {
		if p, first := pairs[i], pairs[i-1]; p.ID == first.ID {
			return nil, engine.BadInput(p.File, p.Line, "the id %s is already used on line %d of %s", p.ID, first.Line, filepath.Base(first.File))
		}
	}
	return pairs, nil
}

func sourcesIn(ctx context.Context, dir, language string) ([]source, error) {
	files, err := textfile.Files(dir, ".xml")
	if err != nil {
		return nil, err
	}
	var sources []source
	var others []string
	present := map[string]bool{}
	for _, f := range files {
		s := sourceOf(f.Path)
		if s.year == "" && officialPrefix.MatchString(f.ID) {
			return nil, engine.BadInput(f.Path, 0, "the name gives no year and language: rename the file as in riteval_R05_en.xml, or move it out of the folder")
		}
		present[s.language] = true
		if s.year == "" {
			others = append(others, filepath.Base(f.Path))
		} else if language == "auto" || s.language == "" || s.language == language {
			sources = append(sources, s)
		}
	}
	switch {
	case language == "auto" && present["en"] && present["jp"]:
		return nil, engine.BadInput(dir, 0, "the folder holds English and Japanese files: set language to en or jp")
	case len(sources) > 0:
	case present["en"] || present["jp"]:
		return nil, engine.BadInput(dir, 0, "no file is in the language %s: set language to the other one", language)
	default:
		return nil, engine.BadInput(dir, 0, "no file is named as in riteval_R05_en.xml or simple_R05_jp.xml: name the file itself")
	}
	if len(others) > 0 {
		engine.Notef(ctx, "files that are not named as in riteval_R05_en.xml were not read: %s", textfile.Some(others))
	}
	// A simple file repeats the riteval file of its year, without the articles' text.
	full := map[string]bool{}
	for _, s := range sources {
		full[s.year] = full[s.year] || !s.simple
	}
	return slices.DeleteFunc(sources, func(s source) bool { return s.simple && full[s.year] }), nil
}

func (c Choice) byYear(path string, sources []source) ([]source, error) {
	var chosen []source
	var years []string
	for _, s := range sources {
		year := CalendarYear(s.year)
		if c.Before != "" && year == 0 {
			return nil, engine.BadInput(s.path, 0, "the file's name gives no year such as H30 or R01, so it cannot be placed before %s", c.Before)
		}
		named := c.Year == "" || strings.EqualFold(s.year, c.Year) || (year != 0 && year == CalendarYear(c.Year))
		if named && (c.Before == "" || year < CalendarYear(c.Before)) {
			chosen = append(chosen, s)
		}
		years = append(years, s.year)
	}
	if len(chosen) == 0 {
		wanted := "of " + c.Year
		if c.Before != "" {
			wanted = "from before " + c.Before
		}
		return nil, engine.BadInput(path, 0, "no questions %s: the years here are %s", wanted, strings.Join(years, ", "))
	}
	return chosen, nil
}
