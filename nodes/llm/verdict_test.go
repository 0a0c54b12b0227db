package llm

import (
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"colieeflow/nodes/ir"
)

// said returns Y, N, or ? for a reply that cannot be read.
func said(a ir.Attempt) string {
	words, _ := Vocabulary{}.lexicon()
	text, err := visible(a)
	if err != nil {
		return "?"
	}
	yes, err := words.verdict(text)
	if err != nil {
		return "?"
	}
	return ir.YN(yes)
}

var replies = map[string][]string{
	"Y": {
		"Yes", "yes.", " Y ", "Ｙ", "(Y)", "**Yes**", "True", "はい", "はい。", "「はい」です。", "はい、正しいです。",
		"Answer: Yes", "**Answer:** YES", "Answer:\nYes", "### Final Answer\n\nYes", "The answer is yes.", "So, the answer is: Y",
		"<answer>Yes</answer>", "<ANSWER>\n Y \n</ANSWER>", `{"reason": "no proviso", "answer": "Yes"}`, `{"final_answer": true}`,
		`$\boxed{\text{Yes}}$`, "回答：はい", "【結論】はい", "したがって、答えは「はい」です。", "最終回答: はい",
		"Yes, no exception applies.", "Yes - Article 5 says so", "Answer: Yes (entailed)", "It follows from Article 5.\nYes",
		"<think>Answer: No</think>Yes", "Answer: No\n</think>\n\nYes", "<reasoning>Answer: No</reasoning>\nYes",
		"<answer>Yes</answer><reasoning>Final answer: No</reasoning>", "<reasoning>Answer: No, unless\nAnswer: Yes",
		"Answer: No. Wait, the proviso applies.\nFinal answer: Yes", "Articles: 5\r\nFinal answer: Yes\r\n",
		"最終回答:\nFinal answer: Yes", "Answer: Yes\nConclusion: the statement follows.",
	},
	"N": {
		"No", "n", "No.", "False", "いいえ", "いいえ、誤りです。", "Answer: N", "Verdict: not entailed", "答え: 正しくない",
		"Yes seems plausible at first.\n\nFinal answer: **No**", "No, because the proviso applies.", "Label: not_entailed",
	},
	"?": {
		"", " \n", "Maybe", "Not sure", "No idea", "Nobody can say", "Yesterday", "N/A", "N.B. the proviso", "No. 5 applies",
		"Yes or No", "Yes/No", "Yes, No", "Yes?", "Yes, and no", "Answer: Yes or No", "Answer: no one knows", "はいかいいえ",
		"はい、または、いいえ", "正しいとは言えない", "Answer: Yes\nAnswer: No", "Yes\nNo", "Yes, I can help. The statement is false.",
		"I cannot tell whether the answer is yes.", "If the answer is No, the seller is free.", "The court said no to that.",
		`End with "Final answer: Yes" or "Final answer: No".`, `"Final answer: Yes" or "Final answer: No"`,
		"「最終回答: はい」または「最終回答: いいえ」", "Answer: Yes\nFinal answer: unclear",
		"<think>Final answer: Yes", "<think>Yes</think>", "<reasoning>Answer: Yes</reasoning>", "<reasoning>Answer: Yes\nbut then",
	},
}

func wantVerdicts(t *testing.T, replies map[string][]string) {
	t.Helper()
	for want, texts := range replies {
		for _, text := range texts {
			if got := said(ir.Attempt{Text: text}); got != want {
				t.Errorf("%q is read as %s, want %s", text, got, want)
			}
		}
	}
}

func TestVerdicts(t *testing.T) {
	wantVerdicts(t, replies)
	for _, a := range []ir.Attempt{{Text: "Answer: Yes", Cut: "length"}, {Thinking: "Answer: Yes"}} {
		if got := said(a); got != "?" {
			t.Errorf("%+v is read as %s", a, got)
		}
	}
}

func TestVocabularyMustNotContradictItself(t *testing.T) {
	for _, v := range []Vocabulary{{YesWords: []string{"NO"}}, {NoWords: []string{" "}}} {
		if _, err := v.lexicon(); err == nil {
			t.Errorf("%+v is accepted", v)
		}
	}
}

var offered = []string{"9-2", "10", "398-2"}

func TestChosen(t *testing.T) {
	for text, want := range map[string]string{
		"Articles: 10, 9-2":                           "9-2 10",
		"**Articles:** [10], [10]\nFinal answer: Yes": "10",
		"Articles: [10] [9-2]":                        "9-2 10",
		"Articles: Article 10 and Article 398-2.":     "10 398-2",
		"Articles: 10 Final answer: No":               "10",
		"Articles:\n- 10\n- 9-2\nFinal answer: No":    "9-2 10",
		"<articles>398-2</articles>":                  "398-2",
		`{"articles": ["10", "9-2"], "answer": "Y"}`:  "9-2 10",
		"条文：第９条の２、第10条\n最終回答：はい":                      "9-2 10",
		"条文: 第三百九十八条の二":                               "398-2",
		"Articles: 9-2\nOn reflection.\nArticles: 10": "10",
		"<think>Articles: 10</think>Yes":              "",
		"Articles: 9":                                 "",
		"Articles: 10, 11":                            "",
		"Articles: none":                              "",
		"Articles:\nFinal answer: No":                 "",
		"Article 10 applies.":                         "",
	} {
		shown, _ := visible(ir.Attempt{Text: text})
		ids, err := chosen(shown, offered)
		if got := strings.Join(ids, " "); got != want || (err == nil) != (want != "") {
			t.Errorf("%q gives %q, %v; want %q", text, got, err, want)
		}
	}
}

// checkParser holds for any text at all.
func checkParser(t interface{ Errorf(string, ...any) }, text string) {
	if got := said(ir.Attempt{Text: text, Cut: "length"}); got != "?" {
		t.Errorf("the cut reply %q is read as %s", text, got)
	}
	for want, last := range map[string]string{"Y": "Final answer: Yes", "N": "最終回答: いいえ"} {
		if got := said(ir.Attempt{Text: "<think>" + text + "</think>\n" + last}); got != want {
			t.Errorf("the thinking %q turns %s into %s", text, want, got)
		}
		// Only thinking that is left open may hide a last line.
		whole := ir.Attempt{Text: text + "\nArticles: 10\n" + last}
		if shown, err := visible(whole); err == nil {
			if ids, _ := chosen(shown, offered); !slices.Equal(ids, []string{"10"}) {
				t.Errorf("%q before it turns the list 10 into %q", text, ids)
			}
		}
		if got := said(ir.Attempt{Text: text + "\n" + last}); got != want && (got != "?" || !strings.Contains(text, "<think>")) {
			t.Errorf("%q before it turns a final %s into %s", text, want, got)
		}
	}
	shown, _ := visible(ir.Attempt{Text: text})
	if got := said(ir.Attempt{Text: text}); got != "?" {
		words := map[string][]string{"Y": yesWords, "N": noWords}[got]
		if !slices.ContainsFunc(words, func(w string) bool { return strings.Contains(shown, w) }) {
			t.Errorf("%q is read as %s, and holds no word for it", text, got)
		}
	}
	ids, err := chosen(shown, offered)
	if (err == nil) != (len(ids) > 0) || slices.ContainsFunc(ids, func(id string) bool { return !slices.Contains(offered, id) }) {
		t.Errorf("%q gives the documents %q, %v", text, ids, err)
	}
}

func TestParserOnScrambledReplies(t *testing.T) {
	parts := []string{"Yes", "No", "y", "n", "はい", "いいえ", "Answer:", "Final answer:", "Articles:", "10", "9-2", "11", ",", ".", " ", "\n",
		"<think>", "</think>", "<reasoning>", "</reasoning>", "<answer>", "</answer>", `\boxed{`, `\text{`, "}", "**", " or ", "\xff"}
	rapid.Check(t, func(t *rapid.T) {
		checkParser(t, strings.Join(rapid.SliceOfN(rapid.SampledFrom(parts), 0, 12).Draw(t, "parts"), ""))
	})
}

func FuzzParser(f *testing.F) {
	for _, kind := range []string{"Y", "N", "?"} {
		for _, text := range slices.Concat(replies[kind], realistic[kind]) {
			f.Add(text)
		}
	}
	f.Fuzz(func(t *testing.T, text string) { checkParser(t, text) })
}
