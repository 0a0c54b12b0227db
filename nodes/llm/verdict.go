package llm

import (
	"errors"
	"regexp"
	"strings"
	"unicode/utf8"
)

const (
	// A label counts only where a clause starts, so that "I cannot tell whether
	// the answer is yes" and an echo of the instructions hold none.
	clause = `(?:^|[\n.。!,、{>])[ \t-]*(?:(?:so|thus|hence|therefore|here is|したがって|よって)[ ,、]*)?(?:the |my )?`
	// A label stops short of the line end, with which the next label may start.
	colon = `[ \t]*(?:[:=]+|[-–—] |is\b:?|は[、:]?)`
)

var (
	finalLabel = regexp.MustCompile(`<(?:final )?answer>(?:\s*(?:final )?answer:)?|\\boxed\{|` + clause + `(?:final answer|最終的?な?(?:回答|解答|答え))` + colon)
	otherLabel = regexp.MustCompile(clause + `(?:(?:correct )?answer|verdict|label|conclusion|decision|回答|解答|答え?|結論|判定)` + colon)
	// A label anywhere else gives no answer, but may contradict one.
	looseLabel = regexp.MustCompile(`(?:answer|verdict|conclusion|回答|解答|答え|結論)(?: to\b| should be|を|` + colon + `)`)
	// An echo of the instructions: "Final answer: Yes" or "Final answer: No".
	bothOffered = regexp.MustCompile(`(?:answer|回答)[:>] *(?:yes|no|はい|いいえ)(?:</answer>)?[ ,、]*(?:or|または|か)[ ,、<]*(?:final |最終)?(?:answer|回答)[:>]`)
	// A sentence that starts so only supposes its answer.
	supposing  = regexp.MustCompile(`^[ \t-]*(?:(?:but|however,|and) )?(?:if|unless|otherwise|had|were)\b|(?:なら|ならば|れば|場合|場合は|場合には|ときは)、.?$`)
	retraction = regexp.MustCompile(`(?:^|[\n.。!])[ \t]*(?:(?:but |hmm,? )?(?:wait[,.!:—]|actually,? (?:yes|no)[,.]|correction:|on second thought|on reflection)|訂正|いや、)`)
	// This yes only says that the model will do as asked.
	courtesy = regexp.MustCompile(`^yes[,.!] *(?:i can|i will|ill|i understand|of course|certainly|sure|let me|lets)\b|^はい[、。!]\s*[^。\n]*(?:承知|了解|かしこまり|[わ分]かりました|します。)`)
	// A finding in a sentence. The groups are a negation and the words for No.
	finding = regexp.MustCompile(`(?:statement|hypothesis|claim) is (?:therefore |thus )?(not )?(?:true|correct|entailed|(false|incorrect|wrong))|記述は、?(?:正しい|(正しく|誤))`)
	// What may follow an answer: without it, "no idea", "N/A" and "Yes or No" would be read.
	wordEnd = regexp.MustCompile(`^(?:です|である)?(?:[ \t]*(?:$|[\n<}。、—])|[.,;:!)]+(?:$|[\s<}])| +[-–(]|\(| +(?:because|since)\b)`)
	hedge   = regexp.MustCompile(`^(?:\. *\d|[ ,、(]*(?:or|and|maybe|perhaps|if|unless|または|か)(?:[ ,、]|$))`)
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
	errRetracted = errors.New("it takes its answer back")
)

// verdict reads the Yes or No of a visible text. The last answer that is marked
// as final decides. Failing one, the labelled answers must agree, and failing
// those, so must an answer that opens the text and one that closes it.
func (l lexicon) verdict(text string) (bool, error) {
	if echoes := bothOffered.FindAllStringIndex(text, -1); echoes != nil {
		// The second answer on offer must not open the text.
		text = "…" + text[echoes[len(echoes)-1][1]:]
	}
	if ends := labelEnds(finalLabel, text); ends != nil {
		rest := text[ends[len(ends)-1]:]
		if yes, ok := l.opening(rest); ok {
			return yes, l.upheld(yes, rest)
		}
		return false, errNoVerdict
	}
	if strings.Contains(text, "<reasoning>") {
		// Whatever stands inside unfinished reasoning may be a supposition.
		text = lastLine(text)
	}
	said, rest := map[bool]bool{}, text
	for _, end := range labelEnds(otherLabel, text) {
		if yes, ok := l.opening(text[end:]); ok {
			said[yes], rest = true, text[end:]
		}
	}
	if len(said) == 0 {
		if yes, ok := l.opening(text); ok && !courtesy.MatchString(text) {
			said[yes] = true
			if last, ok := l.closing(text); ok {
				said[last] = true
			}
		}
		if yes, ok := l.bare(lastLine(text)); ok {
			said[yes], rest = true, ""
		}
	}
	switch len(said) {
	case 0:
		return false, errNoVerdict
	case 1:
		return said[true], l.upheld(said[true], rest)
	}
	return false, errBoth
}

func lastLine(text string) string { return text[strings.LastIndexByte(text, '\n')+1:] }

// labelEnds returns where each label ends, but for those in a supposition.
func labelEnds(label *regexp.Regexp, text string) (ends []int) {
	const longestSentence = 600 // keeps a reply of many labels linear
	for _, at := range label.FindAllStringIndex(text, -1) {
		// A match starts with the mark that ends the clause before it.
		_, size := utf8.DecodeRuneInString(text[at[0]:])
		lead := text[max(0, at[0]-longestSentence) : at[0]+size]
		if stop := strings.LastIndexAny(lead, "\n.。!"); stop >= 0 {
			_, size = utf8.DecodeRuneInString(lead[stop:])
			lead = lead[stop+size:]
		}
		if !supposing.MatchString(lead) {
			ends = append(ends, at[1])
		}
	}
	return ends
}

// closing reads the conclusion of a text that has no label: its last finding, or else its last word.
func (l lexicon) closing(text string) (yes, ok bool) {
	if all := finding.FindAllStringSubmatch(text, -1); all != nil {
		last := all[len(all)-1]
		return (last[1] != "") == (last[2]+last[3] != ""), true
	}
	space := strings.LastIndexByte(text, ' ')
	yes, ok = l.bare(text[space+1:])
	return yes != strings.HasSuffix(" "+text[:space+1], " not "), ok
}

// upheld checks that the text after an answer does not go back on it.
func (l lexicon) upheld(yes bool, rest string) error {
	for _, end := range labelEnds(looseLabel, rest) {
		if other, ok := l.opening(rest[end:]); ok && other != yes {
			return errRetracted
		}
	}
	if retraction.MatchString(rest) {
		return errRetracted
	}
	return nil
}
