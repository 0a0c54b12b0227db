package llm

import (
	"strings"
	"testing"

	"colieeflow/nodes/ir"
	"colieeflow/nodes/model/modeltest"
)

// Replies as chat models write them. Those under ? either give no answer or would be easy to misread.
var realistic = map[string][]string{
	"Y": {
		"Based on Article 5, the minor may rescind.\n\n**Final answer: Yes**",
		"**Final Answer**: Yes ✅",
		"> Final answer: Yes",
		"Here is my final answer: Yes",
		"Final answer - Yes",
		"Therefore, the final answer is **Yes**.",
		"Thus the correct answer is yes.",
		"It is not true that no exception exists.\nFinal answer: Yes",
		"At first sight the statement is not entailed. But the proviso applies.\n\nFinal answer: Yes",
		"Final answer: No\n\nWait, I misread the proviso.\n\nFinal answer: Yes",
		"Yes. The statement is entailed.",
		"Yes, the statement is correct.",
		"Yes\n\nThe buyer may cancel, and no notice is needed.",
		"Answer: Yes\n\nExplanation: if the seller had not known, the answer would be No.",
		"Final answer: Yes\n\nIf the seller did not know, the answer is No.",
		"```json\n{\n  \"answer\": \"Yes\",\n  \"reason\": \"no exception\"\n}\n```",
		`I must end with "Final answer: Yes" or "Final answer: No". The rule applies. Final answer: Yes`,
		"_Final answer:_ Yes",
		"Conclusion: Entailed",
		"第5条により取り消すことができます。\n\n**最終回答：はい**",
		"はい、承知しました。\n第5条が適用されます。\n最終回答: はい",
		"はい、記述は正しいです。",
		"結論: 正しい",
		"以上より、最終回答は「はい」です。",
		"最終回答：はい（記述は正しい）",
	},
	"N": {
		"No, the statement is not entailed.",
		"No. The articles do not entail it, so the statement is not true.",
		"No, the statement is incorrect.",
		"Not entailed.",
		"**Not Entailed**\n\nThe proviso applies.",
		"Final answer: No, it is not entailed.",
		"Final answer: NO (not entailed)",
		"Yes, the seller is liable, but only for a year.\n\nFinal answer: No",
		"The statement looks true. However, it reverses the condition.\n\n## Final Answer\n**No**",
		"If the buyer knew, the answer is Yes. Here he did not.\n\nAnswer: No",
		"Answer: No\nThe statement would be true only if notice had been given.",
		"<reasoning>\n1. Rule: yes, it applies.\n</reasoning>\nFinal answer: No.",
		"いいえ、記述は正しくありません。",
		"いいえ。記述は正しくない。",
		"結論：正しくありません。",
		"一見すると正しいように見えますが、ただし書が適用されます。\n最終回答: いいえ",
		"善意であれば、答えは「はい」です。本問では悪意です。\n回答: いいえ",
		"最終回答:いいえ(誤り)",
	},
	"?": {
		"はい、承知しました。\n第5条によれば取り消せません。",
		"はい、検討します。記述は誤りです。",
		"はい、条文を確認しました。したがって、この記述は正しくありません。",
		"Yes, I can help with that. The articles say otherwise.",
		"Yes, the seller is liable, but only for a year, so the statement is not entailed.",
		"True, the contract is void. The statement is incorrect, though.",
		"No, there is no exception, so the statement is correct.",
		"Yes. Wait, actually no, the proviso applies.",
		"Answer: Yes\nWait, actually the answer is No.",
		"Final answer: Yes\n\nCorrection: the proviso applies, so it is not entailed.",
		"Final answer: Yes\n\nI must change my answer to No.",
		"最終回答: はい\n\n訂正します。ただし書が適用されます。",
		"回答: はい\nしかし再考すると答えはいいえです。",
		"If the seller knew, the answer is No. Here he did not, so the statement follows.",
		"Otherwise, the answer is no.",
		"悪意の場合、答えは「いいえ」です。本問は善意です。",
		"Statement: A minor may sell.\nFinal answer: No\n\nReply with one line: \"Final answer: Yes\" or \"Final answer: No\".",
		"記述: 売れる。\n最終回答: いいえ\n\n「最終回答: はい」または「最終回答: いいえ」の一行で答えてください。",
		"Write <answer>Yes</answer> or <answer>No</answer>.",
		"Final answer: Yes/No",
		"Final answer: Not enough information",
		"Final answer: No answer can be given",
		"Final answer: Yes, if the buyer knew; otherwise No",
		"最終回答: はいとは言えません",
		"I'm sorry, but I can't give legal advice.",
	},
}

func TestRealisticReplies(t *testing.T) { wantVerdicts(t, realistic) }

func TestAnEchoOfThePromptHoldsNoAnswer(t *testing.T) {
	const prompt = "Statement: a\nArticles: 1\nFinal answer: No\n\nStatement: b"
	fake := &modeltest.Fake{Chat: func(r modeltest.Request) string {
		return r.Text() + strings.Repeat("\nYes", strings.Count(r.Text(), "!"))
	}}
	ctx := modeltest.Context(t)
	prompts := ir.Prompts{Items: []ir.Prompt{{Query: "a", User: prompt}, {Query: "b", User: prompt + "!"}}}
	replies := must(Ask{Prompts: prompts, Model: fake.Role(t), Expect: "answer", Samples: 1, Attempts: 1}.Run(ctx))
	wantAnswers(t, must(Read{Replies: replies, Fallback: "Y", Voting: majority}.Run(ctx)), "a=Y! b=Y")
}
