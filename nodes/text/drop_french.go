package text

import (
	"context"
	"slices"
	"strings"

	"colieeflow/engine"
	"colieeflow/nodes/internal/par"
	"colieeflow/nodes/ir"
)

// DropFrench removes French passages from English texts. Common words vote on
// each line, or each sentence of a long line, and a stretch is removed when
// French leads clearly over the whole of it, so that French names stay. A text
// that is French throughout is kept, as nothing would be left to retrieve it by.
type DropFrench struct {
	Docs ir.Docs `in:"docs"`

	// Lead is by how many common words French must lead in a stretch.
	Lead int `param:"lead" min:"1"`
	// Enabled can be set to false, for an ablation that passes the texts on whole.
	Enabled bool `param:"enabled"`
}

// Run implements engine.Node.
func (n DropFrench) Run(ctx context.Context) (ir.Docs, error) {
	if !n.Enabled {
		return n.Docs, nil
	}
	items := slices.Clone(n.Docs.Items)
	allFrench := make([]bool, len(items))
	err := par.For(ctx, len(items), func(i int) error {
		english := withoutFrench(items[i].Text, n.Lead)
		if allFrench[i] = len(english) < len(items[i].Text)/20; !allFrench[i] {
			items[i].Text = english
		}
		return nil
	})
	var changed, whole, removed, total int
	for i, before := range n.Docs.Items {
		total += len(before.Text)
		if cut := len(before.Text) - len(items[i].Text); cut > 0 {
			changed, removed = changed+1, removed+cut
		} else if allFrench[i] {
			whole++
		}
	}
	if changed > 0 {
		engine.Notef(ctx, "removed French from %d of %d texts, %.1f%% of all the text", changed, len(items), 100*float64(removed)/float64(total))
	}
	if whole > 0 {
		engine.Notef(ctx, "kept %d of %d texts whole, as they are French throughout", whole, len(items))
	}
	return ir.Docs{Items: items}, err
}

// withoutFrench returns text itself, uncopied, when it has no French.
func withoutFrench(text string, need int) string {
	var (
		out        strings.Builder
		copied     int // text before this is in out, or dropped
		start, end int // the stretch, from its first French line to its last
		lead       int // French votes less English ones in the stretch
		undecided  int // lines since the last French one
	)
	closeStretch := func() {
		if lead >= need {
			if copied == 0 {
				out.Grow(len(text) - (end - start))
			}
			out.WriteString(text[copied:start])
			copied = end
		}
		lead = 0
	}
	for at := 0; at < len(text); {
		line := nextLineOrSentence(text[at:])
		switch vote := frenchLead(line); {
		case vote > 0:
			if lead == 0 {
				start = at
			}
			lead, end, undecided = lead+vote, at+len(line), 0
		case vote < 0:
			closeStretch()
		case strings.TrimSpace(line) != "":
			// French prose soon has another common word; a list of names has not.
			if undecided++; undecided > 2 {
				closeStretch()
			}
		}
		at += len(line)
	}
	if closeStretch(); copied == 0 {
		return text
	}
	out.WriteString(text[copied:])
	return out.String()
}

// nextLineOrSentence returns the first line of text, with its line end. Of a
// line that is a whole paragraph, it returns about a sentence.
func nextLineOrSentence(text string) string {
	const longLine, shortSentence, longSentence = 200, 40, 1000
	head := text[:min(len(text), longSentence)]
	if i := strings.IndexByte(head, '\n'); i >= 0 {
		head = head[:i+1]
	}
	if len(head) > longLine {
		if i := strings.Index(head[shortSentence:], ". "); i >= 0 {
			return head[:shortSentence+i+2]
		}
		if i := strings.LastIndexAny(head, " \n"); i >= 0 && len(head) < len(text) {
			return head[:i+1]
		}
		// There is no break to cut at, and a cut elsewhere could split a character.
		if i := strings.IndexAny(text, " \n"); i >= len(head) {
			return text[:i+1]
		}
		return text
	}
	return head
}

// frenchLead returns a line's common French words less its common English ones.
func frenchLead(line string) int {
	// Most lines are settled by their first few words.
	const clearlyEnglish = -3
	var word [5]byte
	lead, n := 0, 0
	for i := 0; i <= len(line) && lead > clearlyEnglish; i++ {
		var c byte
		if i < len(line) {
			c = line[i]
		}
		switch {
		case n > 0 && (c == '\'' || c == 0xE2 && strings.HasPrefix(line[i:], "’")):
			if n <= 2 && isElision(word[:n]) {
				lead++
			}
			n = 0
			if c != '\'' {
				i += len("’") - 1
			}
		case (c|0x20)-'a' < 26 || c >= 0x80:
			if n < len(word) {
				word[n] = c | 0x20
			}
			n++
		case n > 0:
			if n <= len(word) {
				lead += wordVote(word[:n])
			}
			n = 0
		}
	}
	return lead
}

func isElision(word []byte) bool {
	switch string(word) {
	case "l", "d", "n", "s", "c", "j", "qu":
		return true
	}
	return false
}

// wordVote leaves out the words that both languages have, such as "a" and "on".
func wordVote(word []byte) int {
	switch string(word) {
	case "le", "la", "les", "de", "des", "du", "un", "une", "et", "ou", "où", "à", "au", "aux", "en", "est", "sont",
		"été", "être", "ont", "que", "qui", "dans", "pour", "par", "sur", "avec", "sans", "selon", "ce", "cette",
		"ces", "il", "ils", "elle", "je", "ne", "pas", "se", "sa", "ses", "leur", "peut", "doit", "mais", "dont":
		return 1
	case "the", "of", "and", "to", "in", "is", "that", "was", "for", "it", "by", "be", "not", "with", "this",
		"are", "at", "from", "which", "has", "have", "had", "he", "she", "his", "her", "were", "been", "any", "v", "shall":
		return -1
	}
	return 0
}
