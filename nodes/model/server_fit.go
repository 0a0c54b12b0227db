package model

import (
	"context"
	"encoding/json"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"
)

// countTokens asks the server's tokeniser where it has one, and otherwise estimates.
func (s *server) countTokens(ctx context.Context, text string) (n int, err error) {
	var body object
	switch s.description().dialect {
	case vLLM:
		body = object{"model": s.role.Name, "prompt": text, "add_special_tokens": false}
	case llamaCpp:
		body = object{"content": text}
	case tei:
		body = object{"inputs": text, "add_special_tokens": false}
	}
	if body == nil || text == "" {
		return estimateTokens(text), nil
	}
	var reply []byte
	err = s.retry(ctx, func() (err error) {
		if err := s.ready(ctx); err != nil {
			return err
		}
		reply, err = s.roundTrip(ctx, s.root()+"/tokenize", mustJSON(body), s.role.Timeout)
		// A gateway may hide the route, and TEI refuses very long texts.
		if kind := kindOf(err); kind == retired || kind.refusesItem() {
			return nil
		}
		return err
	})
	var flat struct{ Tokens []json.RawMessage }
	var nested [][]json.RawMessage
	switch {
	case json.Unmarshal(reply, &flat) == nil && flat.Tokens != nil:
		return len(flat.Tokens), err
	case json.Unmarshal(reply, &nested) == nil && len(nested) == 1:
		return len(nested[0]), err
	}
	return estimateTokens(text), err
}

// A piece is the start of a text.
type piece struct {
	text string
	// tokens is its length, and cut that of the rest.
	tokens, cut int
}

// fit returns as much of a text as has at most budget tokens.
func (s *server) fit(ctx context.Context, text string, budget int) (piece, error) {
	key := [2]any{text, budget}
	if p, ok := s.fitted.Load(key); ok {
		return p.(piece), nil
	}
	whole, err := s.countTokens(ctx, text)
	n := whole
	for err == nil && n > budget {
		text = shorten(text, min(float64(budget)/float64(n), 0.99))
		n, err = s.countTokens(ctx, text)
	}
	p := piece{text, n, max(whole-n, 0)}
	if err == nil {
		s.fitted.Store(key, p)
	}
	return p, err
}

// shorten keeps a share of a text, in whole characters.
func shorten(text string, keep float64) string {
	end := int(keep * float64(len(text)))
	for end > 0 && !utf8.RuneStart(text[end]) {
		end--
	}
	return text[:end]
}

var number = regexp.MustCompile(`\b\d{2,7}\b`)

// keepAfter returns the share of a text to try after a server has refused it as
// too long. Most name their limit and the text's length, in words of their own.
func keepAfter(refusal error) float64 {
	_, message, _ := strings.Cut(refusal.Error(), ":")
	var lengths []int
	for _, digits := range number.FindAllString(message, -1) {
		n, _ := strconv.Atoi(digits)
		lengths = append(lengths, n)
	}
	slices.Sort(lengths)
	if lengths = slices.Compact(lengths); len(lengths) < 2 {
		return 0.7
	}
	// vLLM may report "at least" one token over its limit, however long the text is.
	limit, length := lengths[len(lengths)-2], lengths[len(lengths)-1]
	return min(max(0.97*float64(limit)/float64(length), 0.05), 0.9)
}

// shrinkToFit calls send, and while the server refuses a lone item as too long,
// cuts the longest of its texts. cuts holds the tokens that each item has lost so far.
func (s *server) shrinkToFit(ctx context.Context, cuts []int, texts []*string, send func() ([]result, error)) ([]result, error) {
	for {
		results, err := send()
		for i := range results {
			results[i].Cut = cuts[i]
		}
		longest := slices.MaxFunc(texts, func(a, b *string) int { return len(*a) - len(*b) })
		if kindOf(err) != tooLong || len(cuts) > 1 || len(*longest) < 16 {
			return results, err
		}
		total := 0
		for _, text := range texts {
			total += len(*text)
		}
		// No text loses more than it takes to even the two out, or a tenth.
		excess := (1 - keepAfter(err)) * float64(total)
		other := float64(total - len(*longest))
		kept := shorten(*longest, min(max(float64(len(*longest))-excess, 0.7*other)/float64(len(*longest)), 0.9))
		lost, err := s.countTokens(ctx, (*longest)[len(kept):])
		if err != nil {
			return nil, err
		}
		cuts[0], *longest = cuts[0]+max(lost, 1), kept
	}
}

// leastTokens is a number of tokens that no tokeniser would go below: one for
// each word, and one for four characters of a script without spaces.
func leastTokens(text string) int {
	words, ideographs, inWord := 0, 0, false
	for _, r := range text {
		switch {
		case r >= 0x3040 && unicode.IsLetter(r):
			ideographs++
		case unicode.IsSpace(r):
			inWord = false
		case !inWord && unicode.IsLetter(r):
			words, inWord = words+1, true
		}
	}
	return words*9/10 + ideographs/4
}

// checkRead fails a prompt of which the server read only a part. No model's
// window is so small that a short prompt is cut.
func checkRead(read int, prompt string) error {
	if least := leastTokens(prompt); read > 0 && read < least && least > 200 {
		return faultf(tooLong, "the server read %d tokens of a prompt that has at least %d, so it cut the prompt: raise its context size (a server that does not count tokens must report 0 or no usage)", read, least)
	}
	return nil
}
