package model_test

import (
	"context"
	"encoding/json"
	"errors"
	"math"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"colieeflow/engine"
	"colieeflow/nodes/model"
	"colieeflow/nodes/model/modeltest"
)

// These tests run real models on real servers, which .ci/llama sets up. The
// reference values are those of sentence-transformers and transformers.

const (
	question  = "Who may cancel a contract made by a minor?"
	relevant  = "A minor's guardian may cancel the contract."
	unrelated = "Bananas ripen quickly in warm weather."
)

// tooLong is over the window of each model.
var tooLong = strings.Repeat("The appeal is dismissed with costs. ", 150)

func llamaDir(t *testing.T) string {
	dir := os.Getenv("COLIEEFLOW_TEST_LLAMA")
	if dir == "" {
		t.Skip("COLIEEFLOW_TEST_LLAMA is not set")
	}
	return dir
}

func realRole(address, name string) *model.Role {
	r := modeltest.Role("http://" + address + "/v1")
	r.Name, r.Probe, r.Concurrency, r.Wait = name, true, 2, time.Minute
	return r
}

// TestLlamaServer has three models take turns on one port.
func TestLlamaServer(t *testing.T) {
	dir, address, base := llamaDir(t), freeAddress(t), modeltest.Context(t)
	_, port, _ := net.SplitHostPort(address)
	role := func(name string, flags ...string) *model.Role {
		r := realRole(address, name)
		r.Start = engine.Command{Dir: dir, Argv: append([]string{
			filepath.Join(dir, "env", "bin", "llama-server"), "-m", name + ".gguf", "--host", "127.0.0.1", "--port", port, "-t", "1", "-c", "1024", "-np", "2",
		}, flags...)}
		return r
	}
	checkEmbeddings(base, t, *role("embed", "--embeddings"))

	ctx, notes := engine.CollectNotes(base)
	got, err := role("rerank", "--reranking").Score(ctx, pairs(question, unrelated, tooLong, relevant), model.ScoreOptions{})
	must(t, err)
	// llama.cpp gives BERT no segment ids, so its scores are not those of transformers.
	want(t, "the relevant text is far above the unrelated one", got[2] > got[0]+3, true)
	wantError(t, errors.New(strings.Join(notes(), "")), "1 of 3 pairs were cut")

	checkChat(base, t, *role("chat"))
}

func TestOllama(t *testing.T) {
	dir, address, home, ctx := llamaDir(t), freeAddress(t), t.TempDir(), modeltest.Context(t)
	ollama := func(args ...string) *exec.Cmd {
		cmd := exec.Command(filepath.Join(dir, "ollama", "bin", "ollama"), args...)
		cmd.Dir, cmd.Env = home, []string{"HOME=" + home, "OLLAMA_HOST=" + address, "OLLAMA_NO_CLOUD=1", "OLLAMA_CONTEXT_LENGTH=512"}
		return cmd
	}
	server := ollama("serve")
	must(t, server.Start())
	t.Cleanup(func() { _, _ = server.Process.Signal(os.Interrupt), server.Wait() })
	for tries := 0; ollama("list").Run() != nil && tries < 100; tries++ {
		time.Sleep(200 * time.Millisecond)
	}
	create := func(name, file string) {
		must(t, os.WriteFile(filepath.Join(home, "Modelfile"), []byte("FROM "+filepath.Join(dir, file)+"\nPARAMETER num_thread 1\n"), 0o666))
		if output, err := ollama("create", name).CombinedOutput(); err != nil {
			t.Fatalf("%v: %s", err, output)
		}
	}
	create("embed", "embed.gguf")
	create("chat", "chat.gguf")
	checkEmbeddings(ctx, t, *realRole(address, "embed"))
	checkChat(ctx, t, *realRole(address, "chat"))

	create("embed", "rerank.gguf")
	_, err := realRole(address, "embed").Identity(ctx)
	wantError(t, err, "now serves")
}

func checkEmbeddings(base context.Context, t *testing.T, whole model.Role) {
	limited := whole
	limited.MaxLength = 64
	for _, r := range []*model.Role{&whole, &limited} {
		ctx, notes := engine.CollectNotes(base)
		got, err := r.Embed(ctx, texts(question, relevant, unrelated, tooLong), model.EmbedOptions{})
		must(t, err)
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
}

func checkChat(ctx context.Context, t *testing.T, r model.Role) {
	r.Temperature = new(0.0)
	got, err := r.Chat(ctx, prompts("What is the capital of France?"), model.ChatOptions{MaxTokens: 12})
	must(t, err)
	wantError(t, errors.New(got[0].Text), "Paris")
	want(t, "tokens are counted", got[0].Tokens > 7 && got[0].OutputTokens > 0, true)

	got, err = r.Chat(ctx, prompts("Is Paris in France?"), model.ChatOptions{MaxTokens: 12, Schema: json.RawMessage(`{"enum":["Y","N"]}`)})
	must(t, err)
	want(t, "the reply "+got[0].Text+" follows the schema", json.Valid([]byte(got[0].Text)), true)
	_, err = r.Chat(ctx, prompts(tooLong), model.ChatOptions{MaxTokens: 12})
	wantError(t, err, "q0", "the server says 400")

	// A model this small cannot judge relevance, so the probe is off.
	r.Template = "<|im_start|>user\nDoes \"{document}\" answer \"{query}\"? Say Yes or No.<|im_end|>\n<|im_start|>assistant\n"
	r.Yes, r.No, r.Probe = "Yes", "No", false
	scores, err := r.Score(ctx, pairs(question, relevant, unrelated), model.ScoreOptions{})
	must(t, err)
	for i, reference := range []float64{0.7114, 0.6363} {
		if math.Abs(scores[i]-reference) > 0.01 {
			t.Errorf("score %d is %.4f, want %.4f", i, scores[i], reference)
		}
	}
	r.Scoring, r.Template = "chat_yes_no", `Does "{document}" answer "{query}"? Say Yes or No.`
	scores, err = r.Score(ctx, pairs(question, relevant), model.ScoreOptions{})
	must(t, err)
	want(t, "a probability", scores[0] > 0 && scores[0] < 1, true)
}
