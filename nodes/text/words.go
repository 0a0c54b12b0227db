package text

import (
	"context"
	"slices"
	"unicode"
	"unicode/utf8"

	"colieeflow/nodes/internal/lex"
	"colieeflow/nodes/internal/par"
	"colieeflow/nodes/ir"
)

// longestWord, in bytes, keeps a text without spaces from becoming one piece.
const longestWord = 200

// spaced returns the text's words as a reader counts them: the runs between
// spaces, and each Japanese or Chinese character. It reuses words.
func spaced(words []lex.Span, text string) []lex.Span {
	words = words[:0]
	for at := 0; at < len(text); {
		start := at
		for at < len(text) && at-start < longestWord {
			if text[at]-'!' < utf8.RuneSelf-'!' {
				at++
				continue
			}
			r, size := rune(text[at]), 1
			if r >= utf8.RuneSelf {
				r, size = utf8.DecodeRuneInString(text[at:])
			}
			if r <= ' ' || unicode.IsSpace(r) {
				if at == start {
					start += size
					at += size
					continue
				}
				break
			}
			if lex.Unspaced(r) {
				if at == start {
					at += size
				}
				break
			}
			at += size
		}
		if at > start {
			words = append(words, lex.Span{Start: start, End: at})
		}
	}
	return words
}

// split replaces each item by its pieces, which cut gets the item's words to make.
func split(ctx context.Context, docs ir.Docs, cut func(doc ir.Doc, words []lex.Span) []ir.Doc) (ir.Docs, error) {
	pieces := make([][]ir.Doc, len(docs.Items))
	err := par.With(ctx, len(pieces), func() *[]lex.Span { return new([]lex.Span) }, func(words *[]lex.Span, i int) error {
		*words = spaced(*words, docs.Items[i].Text)
		pieces[i] = cut(docs.Items[i], *words)
		return nil
	})
	return ir.Docs{Items: slices.Concat(pieces...)}, err
}

// piece returns the part of doc that holds the words.
func piece(doc ir.Doc, words []lex.Span) ir.Doc {
	if len(words) == 0 {
		doc.Text = ""
	} else {
		doc.Text = doc.Text[words[0].Start:words[len(words)-1].End]
	}
	return doc
}
