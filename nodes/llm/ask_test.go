package llm

import (
	"fmt"
	"strings"
	"sync"
	"testing"

	"colieeflow/nodes/ir"
	"colieeflow/nodes/model/modeltest"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func wantError(t *testing.T, err error, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if err == nil || !strings.Contains(err.Error(), part) {
			t.Errorf("the error is %v, want one with %q", err, part)
		}
	}
}

// brief writes answers as "q=Y", with a ! for each fallback.
func brief(answers ir.Answers) string {
	var words []string
	for _, a := range answers.Items {
		words = append(words, fmt.Sprintf("%s=%s%s", ir.ItemName(a.Query, a.Doc), ir.YN(a.Yes), strings.Repeat("!", a.Fallbacks)))
	}
	return strings.Join(words, " ")
}

func wantAnswers(t *testing.T, got ir.Answers, want string) {
	t.Helper()
	if brief(got) != want {
		t.Errorf("the answers are %s, want %s", brief(got), want)
	}
}

// scripted makes a prompt of each script, and a server that gives the script's
// replies, which "|" separates, one for each call.
func scripted(scripts ...string) (ir.Prompts, *modeltest.Fake) {
	var prompts ir.Prompts
	for i, script := range scripts {
		prompts.Items = append(prompts.Items, ir.Prompt{Query: string(rune('a' + i)), User: script, Offered: []string{"1", "2"}})
	}
	var mu sync.Mutex
	calls := map[string]int{}
	return prompts, &modeltest.Fake{Chat: func(r modeltest.Request) string {
		mu.Lock()
		defer mu.Unlock()
		replies := strings.Split(r.Text(), "|")
		calls[r.Text()]++
		return replies[min(calls[r.Text()], len(replies))-1]
	}}
}

func TestUnreadableRepliesAreAskedAgainThenFailOrAreCounted(t *testing.T) {
	ctx := modeltest.Context(t)
	prompts, fake := scripted("No", "Hmm|Yes", "Oui")
	ask := Ask{Prompts: prompts, Model: fake.Role(t), Expect: "answer", Samples: 1, Attempts: 3}
	replies := must(ask.Run(ctx))
	if got := replies.Items[1].Samples[0]; len(got) != 2 || got[0].Text != "Hmm" || fake.Items.Load() != 1+2+3 {
		t.Errorf("b's attempts are %+v, after %d calls in all", got, fake.Items.Load())
	}

	read := Read{Replies: replies, Fallback: "fail", Voting: majority}
	_, err := read.Run(ctx)
	wantError(t, err, "1 of 3 replies cannot be read", `c, attempt 3: it holds no Yes or No: "Oui"`)
	read.Fallback = "N"
	wantAnswers(t, must(read.Run(ctx)), "a=N b=Y c=N!")
	read.Fallback, read.Backup = "backup", &ir.Answers{Items: []ir.Answer{{Query: "c", Yes: true}}}
	wantAnswers(t, must(read.Run(ctx)), "a=N b=Y c=Y!")

	// A parser that knows more, in both steps, needs no further call.
	ask.YesWords = []string{"oui"}
	read = Read{Replies: must(ask.Run(ctx)), Fallback: "fail", Voting: majority, Vocabulary: ask.Vocabulary}
	wantAnswers(t, must(read.Run(ctx)), "a=N b=Y c=Y")
	if fake.Items.Load() != 6 {
		t.Errorf("%d calls were made, want 6", fake.Items.Load())
	}
}

func TestSamplesAreSeparateCallsThatVote(t *testing.T) {
	ctx := modeltest.Context(t)
	prompts, fake := scripted("Yes|No|No")
	replies := must(Ask{Prompts: prompts, Model: fake.Role(t), Expect: "answer", Samples: 3, Attempts: 1}.Run(ctx))
	wantAnswers(t, must(Read{Replies: replies, Fallback: "fail", Voting: majority}.Run(ctx)), "a=N")
	wantAnswers(t, must(Read{Replies: replies, Fallback: "fail", Rule: "any"}.Run(ctx)), "a=Y")
}

func TestDocumentsAreCheckedAgainstThePrompt(t *testing.T) {
	ctx := modeltest.Context(t)
	prompts, fake := scripted("Articles: 3\nAnswer: No|Articles: 2\nAnswer: Yes", "Answer: No")
	replies := must(Ask{Prompts: prompts, Model: fake.Role(t), Expect: "both", Samples: 1, Attempts: 2}.Run(ctx))
	_, err := ReadDocs{Replies: replies, Fallback: "fail", Voting: majority}.Run(ctx)
	wantError(t, err, "1 of 2", "b, attempt 2")
	wantAnswers(t, must(ReadDocs{Replies: replies, Fallback: "all", Voting: majority}.Run(ctx)), "a 1=N a 2=Y b 1=Y! b 2=Y")
	wantAnswers(t, must(ReadDocs{Replies: replies, Fallback: "first", Voting: majority}.Run(ctx)), "a 1=N a 2=Y b 1=Y! b 2=N")
}

func TestEveryEndingIsReadable(t *testing.T) {
	words := must(Vocabulary{}.lexicon())
	for expect, count := range map[string]int{"answer": 2, "docs": 3, "both": 6} {
		ask := Ask{Expect: expect}
		endings := ask.endings(offered)
		if len(endings) != count {
			t.Errorf("%s has %d endings, want %d", expect, len(endings), count)
		}
		for _, end := range endings {
			if !ask.readable(ir.Attempt{Text: "<reasoning> Answer: Yes. Articles: 7, and so\n" + end}, words, offered) {
				t.Errorf("%q is unreadable", end)
			}
		}
	}
}
