package llm

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"golang.org/x/text/unicode/norm"

	"colieeflow/nodes/ir"
	"colieeflow/nodes/model"
)

var (
	yesWords = []string{"yes", "y", "true", "entailed", "entails", "entailment", "はい", "イエス", "正しい"}
	noWords  = []string{"no", "n", "false", "not entailed", "does not entail", "non-entailment", "いいえ", "ノー", "正しくない", "誤り"}
)

// Vocabulary extends the words that are read as an answer.
type Vocabulary struct {
	// YesWords are further words for Yes, beside yes, y, true, entailed and はい.
	YesWords []string `param:"yes_words"`
	// NoWords are further words for No, beside no, n, false, not entailed and いいえ.
	NoWords []string `param:"no_words"`
}

// A lexicon maps each word, in plain form, to the answer that it gives.
type lexicon map[string]bool

func (v Vocabulary) lexicon() (lexicon, error) {
	words := lexicon{}
	yes := slices.Concat(yesWords, v.YesWords)
	for i, word := range slices.Concat(yes, noWords, v.NoWords) {
		key := strings.TrimSpace(plain(word))
		if meaning, seen := words[key]; key == "" || seen && meaning != (i < len(yes)) {
			return nil, fmt.Errorf("the word %q must mean either Yes or No", word)
		}
		words[key] = i < len(yes)
	}
	return words, nil
}

var (
	latexText  = regexp.MustCompile(`\\(?:text|textbf|mathrm)\{([^{}]*)\}`)
	decoration = strings.NewReplacer("*", "", "`", "", `"`, "", "'", "", "“", "", "”", "", "「", "", "」", "", "『", "", "』", "",
		"[", "", "]", "", "#", "", "$", "", "【", "", "】", ":", "_", " ", "\r", "")
)

// plain removes the differences of width, case and markup.
func plain(text string) string {
	return decoration.Replace(latexText.ReplaceAllString(strings.ToLower(norm.NFKC.String(text)), "$1"))
}

var reasoningBlock = regexp.MustCompile(`(?s)<reasoning>.*?</reasoning>`)

// visible returns the part of an attempt in which an answer may stand, in plain form.
func visible(a ir.Attempt) (string, error) {
	reply := model.Reply{Text: a.Text, Reasoning: a.Thinking, Finish: "stop"}
	if a.Cut != "" {
		reply.Finish = a.Cut
	}
	text, err := reply.Answer()
	return strings.TrimSpace(reasoningBlock.ReplaceAllString(plain(text), "\n")), err
}

const (
	// A label counts only where a clause starts, so that "I cannot tell whether
	// the answer is yes" and an echo of the instructions hold none.
	clause = `(?:^|[\n.。!,、{>])[ \t-]*(?:(?:so|thus|hence|therefore|したがって|よって)[ ,、]*)?(?:the |my )?`
	// A label stops short of the line end, with which the next label may start.
	colon = `[ \t]*(?:[:=]+|is\b:?|は[、:]?)`
)

var (
	finalLabel = regexp.MustCompile(`<(?:final )?answer>(?:\s*(?:final )?answer:)?|\\boxed\{|` + clause + `(?:final answer|最終的?な?(?:回答|解答|答え))` + colon)
	otherLabel = regexp.MustCompile(clause + `(?:(?:correct )?answer|verdict|label|conclusion|decision|回答|解答|答え?|結論|判定)` + colon)
	// What may follow an answer: without it, "no idea", "N/A" and "Yes or No" would be read.
	wordEnd = regexp.MustCompile(`^(?:です|である)?(?:[ \t]*(?:$|[\n<}。、—])|[.,;:!)]+(?:$|[\s<}])| +[-–(]|\(| +(?:because|since)\b)`)
	hedge   = regexp.MustCompile(`^(?:\. *\d|[ ,、(]*(?:or|and|maybe|perhaps|または|か)(?:[ ,、]|$))`)
)

// opening reads the answer with which text begins.
func (l lexicon) opening(text string) (yes, ok bool) {
	text = strings.TrimLeft(text, " \t\n(")
	longest := ""
	for word := range l {
		if len(word) > len(longest) && strings.HasPrefix(text, word) {
			longest = word
		}
	}
	// A bounded look ahead keeps a reply of many labels linear.
	rest := text[len(longest):min(len(text), len(longest)+64)]
	if longest == "" || !wordEnd.MatchString(rest) || hedge.MatchString(rest) {
		return false, false
	}
	line, _, _ := strings.Cut(rest, "\n")
	if other, found := l.bare(line); found && other != l[longest] {
		return false, false
	}
	return l[longest], true
}

// bare reads a text that is an answer and nothing else.
func (l lexicon) bare(text string) (yes, ok bool) {
	yes, ok = l[strings.TrimSuffix(strings.Trim(text, " \t.,;:!()。、"), "です")]
	return yes, ok
}

var (
	errNoVerdict = errors.New("it holds no Yes or No")
	errBoth      = errors.New("it says both Yes and No")
)

// verdict reads the Yes or No of a visible text. The last answer that is marked
// as final decides. Failing one, the labelled answers must agree, and failing
// those, so must an answer that opens the text and one that closes it.
func (l lexicon) verdict(text string) (bool, error) {
	if labels := finalLabel.FindAllStringIndex(text, -1); labels != nil {
		if yes, ok := l.opening(text[labels[len(labels)-1][1]:]); ok {
			return yes, nil
		}
		return false, errNoVerdict
	}
	if strings.Contains(text, "<reasoning>") {
		// Whatever stands inside unfinished reasoning may be a supposition.
		text = text[strings.LastIndexByte(text, '\n')+1:]
	}
	said := map[bool]bool{}
	for _, label := range otherLabel.FindAllStringIndex(text, -1) {
		if yes, ok := l.opening(text[label[1]:]); ok {
			said[yes] = true
		}
	}
	if len(said) == 0 {
		if yes, ok := l.opening(text); ok {
			said[yes] = true
			if last, ok := l.bare(text[strings.LastIndexByte(text, ' ')+1:]); ok {
				said[last] = true
			}
		}
		if yes, ok := l.bare(text[strings.LastIndexByte(text, '\n')+1:]); ok {
			said[yes] = true
		}
	}
	switch len(said) {
	case 0:
		return false, errNoVerdict
	case 1:
		return said[true], nil
	}
	return false, errBoth
}
