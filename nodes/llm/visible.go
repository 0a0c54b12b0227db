package llm

import (
	"errors"
	"regexp"
	"strings"

	"golang.org/x/text/unicode/norm"

	"colieeflow/nodes/ir"
	"colieeflow/nodes/model"
)

var (
	latexText  = regexp.MustCompile(`\\(?:text|textbf|mathrm)\{([^{}]*)\}`)
	decoration = strings.NewReplacer("*", "", "`", "", `"`, "", "'", "", "“", "", "”", "", "「", "", "」", "", "『", "", "』", "",
		"[", "", "]", "", "#", "", "$", "", "【", "", "】", ":", "_", " ", "\r", "", "✅", "", "❌", "")
)

// plain removes the differences of width, case and markup.
func plain(text string) string {
	return decoration.Replace(latexText.ReplaceAllString(strings.ToLower(norm.NFKC.String(text)), "$1"))
}

var reasoningBlock = regexp.MustCompile(`(?s)<reasoning>.*?</reasoning>`)

// visible returns the part of an attempt in which an answer may stand, in plain form.
func visible(a ir.Attempt) (string, error) {
	if a.Echo > 0 && strings.TrimSpace(a.Text[a.Echo:]) == "" {
		return "", errors.New("the reply only repeats the prompt")
	}
	reply := model.Reply{Text: a.Text[a.Echo:], Reasoning: a.Thinking, Finish: "stop"}
	if a.Cut != "" {
		reply.Finish = a.Cut
	}
	text, err := reply.Answer()
	return strings.TrimSpace(reasoningBlock.ReplaceAllString(plain(text), "\n")), err
}
