package model_test

import (
	"encoding/json"
	"errors"
	"math"
	"net"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"colieeflow/engine"
	"colieeflow/nodes/model"
	"colieeflow/nodes/model/modeltest"
)

// TestLlamaServer has three real models take turns on one port. .ci/llama sets them up.
func TestLlamaServer(t *testing.T) {
	dir := os.Getenv("COLIEEFLOW_TEST_LLAMA")
	if dir == "" {
		t.Skip("COLIEEFLOW_TEST_LLAMA is not set")
	}
	address, base := freeAddress(t), modeltest.Context(t)
	_, port, _ := net.SplitHostPort(address)
	role := func(name string, flags ...string) *model.Role {
		r := modeltest.Role("http://" + address + "/v1")
		r.Name, r.Probe, r.Concurrency = name, true, 2
		r.Start = engine.Command{Dir: dir, Argv: append([]string{
			filepath.Join(dir, "env", "bin", "llama-server"), "-m", name + ".gguf", "--host", "127.0.0.1", "--port", port, "-t", "1", "-c", "1024", "-np", "2",
		}, flags...)}
		return r
	}
	const question, answer, other = "Who may cancel a contract made by a minor?", "A minor's guardian may cancel the contract.", "Bananas ripen quickly in warm weather."
	long := strings.Repeat("The appeal is dismissed with costs. ", 150)

	t.Run("embeddings", func(t *testing.T) {
		r := role("embed", "--embeddings")
		limited := *r
		limited.MaxLength = 64
		for _, r := range []*model.Role{r, &limited} {
			ctx, notes := engine.CollectNotes(base)
			got, err := r.Embed(ctx, texts(question, answer, other, long), model.EmbedOptions{})
			must(t, err)
			// These cosines are those of sentence-transformers.
			for i, reference := range []float64{1, 0.8825, -0.0373} {
				cosine := 0.0
				for k, x := range got.Data[:got.Dim] {
					cosine += float64(x * got.Data[i*got.Dim+k])
				}
				if math.Abs(cosine-reference) > 0.01 {
					t.Errorf("the cosine with text %d is %.4f, want %.4f", i, cosine, reference)
				}
			}
			wantError(t, errors.New(strings.Join(notes(), "")), "1 of 4 texts were cut")
		}
	})
	t.Run("rerank", func(t *testing.T) {
		ctx, notes := engine.CollectNotes(base)
		got, err := role("rerank", "--reranking").Score(ctx, pairs(question, other, long, answer), model.ScoreOptions{})
		must(t, err)
		// llama.cpp gives BERT no segment ids, so its scores are not those of transformers.
		want(t, "the answer is far above the other text", got[2] > got[0]+3, true)
		wantError(t, errors.New(strings.Join(notes(), "")), "1 of 3 pairs were cut")
	})
	t.Run("chat", func(t *testing.T) {
		r := role("chat")
		r.Temperature = new(0.0)
		got, err := r.Chat(base, prompts("What is the capital of France?"), model.ChatOptions{MaxTokens: 12})
		must(t, err)
		wantError(t, errors.New(got[0].Text), "Paris")
		want(t, "tokens are counted", got[0].Tokens > 7 && got[0].OutputTokens > 0, true)

		got, err = r.Chat(base, prompts("Is Paris in France?"), model.ChatOptions{MaxTokens: 12, Schema: json.RawMessage(`{"enum":["Y","N"]}`)})
		must(t, err)
		want(t, "the reply "+got[0].Text+" follows the schema", json.Valid([]byte(got[0].Text)), true)
		_, err = r.Chat(base, prompts(long), model.ChatOptions{MaxTokens: 12})
		wantError(t, err, "q0", "context")
	})
	t.Run("yes or no", func(t *testing.T) {
		r := role("chat")
		// A model this small cannot judge relevance, so the probe is off and the score is compared with that of transformers.
		r.Template = "<|im_start|>user\nDoes \"{document}\" answer \"{query}\"? Say Yes or No.<|im_end|>\n<|im_start|>assistant\n"
		r.Yes, r.No, r.Probe = "Yes", "No", false
		got, err := r.Score(base, pairs(question, answer, other), model.ScoreOptions{})
		must(t, err)
		for i, reference := range []float64{0.7114, 0.6363} {
			if math.Abs(got[i]-reference) > 0.01 {
				t.Errorf("score %d is %.4f, want %.4f", i, got[i], reference)
			}
		}
		r.Scoring, r.Template = "chat_yes_no", `Does "{document}" answer "{query}"? Say Yes or No.`
		got, err = r.Score(base, pairs(question, answer), model.ScoreOptions{})
		must(t, err)
		want(t, "a probability", got[0] > 0 && got[0] < 1, true)
	})
}
