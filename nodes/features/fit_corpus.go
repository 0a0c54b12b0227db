package features

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"colieeflow/nodes/internal/bm25"
	"colieeflow/nodes/internal/lex"
	"colieeflow/nodes/ir"
)

// FitCorpus reduces a collection to word stems and finds their inverse document
// frequencies, once for all the nodes that compare texts. It reads no labels.
type FitCorpus struct {
	Docs ir.Docs `in:"docs"`
}

var stemmed = lex.Options{Ngrams: []int{1}, Stem: true, Stop: true}

// Run implements engine.Node.
func (n FitCorpus) Run(ctx context.Context) (ir.Corpus, error) {
	// Texts are read in parts that start at a cue, which tells where the cues lie.
	var parts []string
	firstPart := make([]int, len(n.Docs.Items)+1)
	for i, item := range n.Docs.Items {
		parts = append(parts, splitAt(item.Text, cues(item.Text))...)
		firstPart[i+1] = len(parts)
	}
	var vocab lex.Vocab
	words, err := vocab.Learn(ctx, stemmed, len(parts), func(i int) string { return parts[i] })
	if err != nil {
		return ir.Corpus{}, err
	}
	ids, starts := n.Docs.Texts()
	corpus := ir.Corpus{Terms: vocab.Terms(), IDF: make([]float32, vocab.Len()), Texts: make([]ir.Stems, len(ids))}
	df, lastSeen := make([]int, vocab.Len()), make([]int, vocab.Len())
	for d, id := range ids {
		text, length := ir.Stems{ID: id}, 0
		for i := starts[d]; i < starts[d+1]; i++ {
			for p, part := range words[firstPart[i]:firstPart[i+1]] {
				if p > 0 {
					text.Cues = append(text.Cues, uint32(length))
				}
				length += len(part)
			}
		}
		own := words[firstPart[starts[d]]:firstPart[starts[d+1]]]
		text.Words = slices.Concat(own...)
		clear(own)
		for _, w := range text.Words {
			if lastSeen[w] != d+1 {
				df[w]++
			}
			lastSeen[w] = d + 1
		}
		corpus.Texts[d] = text
	}
	for w := range df {
		corpus.IDF[w] = bm25.IDF(df[w], len(ids))
	}
	return corpus, ctx.Err()
}

// cues returns the offsets at which a text cites a case or opens a quotation.
func cues(text string) []int {
	offsets := slices.Concat(markers(text), openingQuotes(text), occurrences(text, "v. "), occurrences(text, "vs. "), occurrences(text, "supra"))
	offsets = slices.DeleteFunc(offsets, func(at int) bool { return at > 0 && isLetter(text[at-1]) })
	slices.Sort(offsets)
	return offsets
}

func markers(text string) (offsets []int) {
	for _, span := range lex.Citations(text) {
		offsets = append(offsets, span.Start)
	}
	return offsets
}

// openingQuotes finds the quotation marks that follow a colon, comma or dash, or
// precede a capital. Most others are closing marks, or stand around one term.
func openingQuotes(text string) (offsets []int) {
	for _, mark := range []string{`"`, "“"} {
		for _, at := range occurrences(text, mark) {
			before, after := strings.TrimRight(text[:at], " \n"), text[at+len(mark):]
			if before == "" || after == "" {
				continue
			}
			last, spaced := before[len(before)-1], len(before) < at
			if last == ':' || last == '-' || spaced && (last == ',' || isCapital(after[0])) {
				offsets = append(offsets, at)
			}
		}
	}
	slices.Sort(offsets)
	return offsets
}

func occurrences(text, part string) (offsets []int) {
	for at := 0; ; at += len(part) {
		i := strings.Index(text[at:], part)
		if i < 0 {
			return offsets
		}
		at += i
		offsets = append(offsets, at)
	}
}

func isLetter(b byte) bool  { return (b|0x20)-'a' < 26 }
func isCapital(b byte) bool { return b-'A' < 26 }
func isDigit(b byte) bool   { return b-'0' < 10 }

func splitAt(text string, offsets []int) (parts []string) {
	from := 0
	for _, at := range offsets {
		parts, from = append(parts, text[from:at]), at
	}
	return append(parts, text[from:])
}

// A reader turns queries into the words of a corpus. It serves one goroutine.
type reader struct {
	corpus  ir.Corpus
	vocab   *lex.Vocab
	scanner *lex.Scanner
}

// readers returns a function that makes a reader.
func readers(corpus ir.Corpus) func() reader {
	vocab := lex.NewVocab(corpus.Terms)
	return func() reader { return reader{corpus, vocab, stemmed.Scanner()} }
}

// read returns the words of a text that the corpus knows, and the places among
// them of some offsets into the text, which are in order.
func (r reader) read(text string, offsets []int) (words, places []uint32) {
	for i, part := range splitAt(text, offsets) {
		if i > 0 {
			places = append(places, uint32(len(words)))
		}
		for _, term := range r.scanner.Words(part) {
			if id, ok := r.vocab.Find(term); ok {
				words = append(words, id)
			}
		}
	}
	return words, places
}

// candidates returns the texts of a block's rows.
func (r reader) candidates(b ir.Block) ([]ir.Stems, error) {
	texts := make([]ir.Stems, len(b.Docs))
	for i, id := range b.Docs {
		var ok bool
		if texts[i], ok = r.corpus.Find(id); !ok {
			return nil, fmt.Errorf("the ranking has document %s for query %s, which the corpus lacks", id, b.Query)
		}
	}
	return texts, nil
}

// piecesOf returns a query's pieces from the input with the name.
func piecesOf(docs ir.Docs, input, query string) ([]ir.Doc, error) {
	pieces := docs.Pieces(query)
	if pieces == nil {
		return nil, fmt.Errorf("the ranking has %s, which %s lacks", query, input)
	}
	return pieces, nil
}
