package llm

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"colieeflow/nodes/internal/statute"
)

var (
	listLabel = regexp.MustCompile(`<(?:articles|paragraphs|documents)>|` +
		`(?:^|[\n.。,{>])[ \t-]*(?:(?:relevant|selected|needed) |関連|必要な|根拠)?(?:articles?|paragraphs?|documents?|条文)[ \t]*:+`)
	// After a label, the list is a run of bullets or else one line.
	listLines = regexp.MustCompile(`^[ \t]*(?:(?:\n[ \t]*- .*)+|\n?.*)`)
	listEnd   = regexp.MustCompile(`[}<]|(?:final )?answer *:|(?:最終)?(?:回答|答え) *:`)
	listBreak = regexp.MustCompile(`(?:[,、;・\n ]|\band\b|及び|および)+`)
	listWord  = regexp.MustCompile(`(?:^|[\s,])(?:-|articles?|art\.|paragraphs?|documents?) `)
)

// chosen reads the list of documents in a visible text, and returns them in the
// order in which they were offered. A list that names any other is not read.
func chosen(text string, offered []string) ([]string, error) {
	labels := listLabel.FindAllStringIndex(text, -1)
	if labels == nil {
		return nil, errors.New(`it holds no list such as "Articles: 1, 2"`)
	}
	end := labels[len(labels)-1][1]
	list := text[end:]
	if text[end-1] != '>' {
		list = listLines.FindString(list)
	}
	list = listEnd.Split(list, 2)[0]
	names := make([]string, len(offered))
	for i, id := range offered {
		names[i] = plain(id)
	}
	picked := make([]bool, len(offered))
	for _, name := range listBreak.Split(listWord.ReplaceAllString(list, ","), -1) {
		if name = strings.Trim(name, " \t.。"); name == "" {
			continue
		}
		at := slices.Index(names, name)
		if at < 0 {
			at = slices.Index(names, bareID(name))
		}
		if at < 0 {
			return nil, fmt.Errorf("it names %q, which the prompt did not offer", name)
		}
		picked[at] = true
	}
	var ids []string
	for i, ok := range picked {
		if ok {
			ids = append(ids, offered[i])
		}
	}
	if ids == nil {
		return nil, errors.New("its list is empty")
	}
	return ids, nil
}

// bareID turns 第九条の二 into 9-2.
func bareID(name string) string {
	if number, ok := statute.Number(name); ok {
		return number
	}
	return name
}
