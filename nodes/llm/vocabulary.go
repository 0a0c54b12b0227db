package llm

import (
	"fmt"
	"slices"
	"strings"
)

var (
	yesWords = []string{"yes", "y", "true", "entailed", "entails", "entailment", "はい", "イエス", "正しい"}
	noWords  = []string{"no", "n", "false", "not entailed", "does not entail", "non-entailment", "いいえ", "ノー", "正しくない", "正しくありません", "誤り"}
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
