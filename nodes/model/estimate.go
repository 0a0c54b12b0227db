package model

import (
	"context"
	"fmt"
	"unicode/utf8"

	"colieeflow/engine"
)

// estimateTokens reckons four characters of ASCII to a token, and one of any other script.
func estimateTokens(text string) int {
	quarters := 0
	for i := range len(text) {
		if c := text[i]; c < utf8.RuneSelf {
			quarters++
		} else if utf8.RuneStart(c) {
			quarters += 4
		}
	}
	return (quarters + 3) / 4
}

// within returns n, or limit where that is set and smaller.
func within(n, limit int) int {
	if limit > 0 {
		return min(n, limit)
	}
	return n
}

var errNoPlaceholder = fmt.Errorf("%w: what follows cannot be estimated before this step has run", engine.ErrStopped)

// estimate stands in for fetch in a dry run. It counts the missing items and
// makes up their answers, so that the steps downstream can be counted too.
func (j *job) estimate(ctx context.Context, missing []int) error {
	guessed := engine.Guessed(ctx)
	j.hub.count(j.role, func(c *Count) {
		for _, i := range missing {
			if j.hub.planned[j.keys[i]] {
				continue // an earlier step will have sent it
			}
			j.hub.planned[j.keys[i]] = true
			c.ToSend, c.Estimated = c.ToSend+1, true
			c.Tokens, c.OutputTokens = c.Tokens+j.items[i].tokens, c.OutputTokens+j.outputTokens
			c.Uncapped = c.Uncapped || j.Name == "chat" && j.outputTokens == 0
			if guessed {
				c.Guessed++
			}
		}
	})
	if j.placeholder == nil {
		return errNoPlaceholder
	}
	engine.Guess(ctx)
	for _, i := range missing {
		j.answers[i].payload = j.placeholder(i)
	}
	return nil
}
