package model_test

import (
	"errors"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"sync/atomic"
	"testing"

	"colieeflow/cache"
	"colieeflow/engine"
	"colieeflow/nodes/model"
	"colieeflow/nodes/model/modeltest"
)

func TestOtherServersWordsForAReply(t *testing.T) {
	t.Parallel()
	for body, answer := range map[string]string{
		`{"choices":[{"message":{"content":"Yes"}}]}`:                                                          "Yes",
		`{"choices":[{"message":{"content":"Yes"},"finish_reason":"eos"}]}`:                                    "Yes",
		`{"choices":[{"message":{"content":"Yes"},"finish_reason":"STOP"}]}`:                                   "Yes",
		`{"choices":[{"message":{"content":[{"type":"thinking","text":"No"},{"type":"text","text":"Yes"}]}}]}`: "Yes",
		`{"choices":[{"message":{"content":"Yes"}}],"usage":{"completion_tokens":8}}`:                          "",
		`{"choices":[{"message":{"content":"Yes"},"finish_reason":"max_tokens"}]}`:                             "",
		`{"choices":[{"message":{"content":"Yes"},"finish_reason":"content_filter"}]}`:                         "",
	} {
		_, r := serve(t, func(w http.ResponseWriter, _ call) bool { return reply(w, 200, body) })
		replies, err := r.Chat(modeltest.Context(t), prompts("hello"), model.ChatOptions{MaxTokens: 8})
		must(t, err)
		got, _ := replies[0].Answer()
		want(t, body, got, answer)
	}
}

func TestVectorsWithNoIndexAreInOrder(t *testing.T) {
	t.Parallel()
	_, r := serve(t, func(w http.ResponseWriter, _ call) bool {
		return reply(w, 200, `{"data":[{"embedding":[1,0]},{"embedding":[0,1]}]}`)
	})
	got, err := r.Embed(modeltest.Context(t), texts("one", "two"), model.EmbedOptions{})
	must(t, err)
	want(t, "vectors", [4]float32(got.Data), [4]float32{1, 0, 0, 1})
}

func TestADoubledCapThatIsRefusedIsLowered(t *testing.T) {
	t.Parallel()
	f, r := serve(t, func(w http.ResponseWriter, c call) bool {
		return c.MaxTokens > 250 && reply(w, 400, `{"error":"This model's maximum context length is 250 tokens"}`)
	})
	ctx, again := modeltest.Context(t), prompts("hello")
	again[0].Longer = 2
	for range 2 {
		_, err := r.Chat(ctx, again, model.ChatOptions{MaxTokens: 100})
		must(t, err)
	}
	want(t, "requests", len(f.received()), 2)
	want(t, "the cap", f.received()[1].MaxTokens, 200)
}

func TestAServerThatNeverWorksGetsFewRetries(t *testing.T) {
	t.Parallel()
	f, r := serve(t, func(w http.ResponseWriter, _ call) bool { return reply(w, 500, `{"error":"broken"}`) })
	_, err := r.Embed(modeltest.Context(t), texts("one", "two"), model.EmbedOptions{})
	wantError(t, err, "2 of 2 calls failed", "broken")
	want(t, "requests for the batch and its halves", len(f.received()), 3+2+2)
}

func TestThinkingIsInTheKeyOfAChatScore(t *testing.T) {
	t.Parallel()
	f, r := serve(t, func(w http.ResponseWriter, _ call) bool {
		return reply(w, 200, `{"choices":[{"logprobs":{"top_logprobs":[{"yes":-1,"no":-2}]}}]}`)
	})
	ctx := modeltest.Context(t)
	for _, thinking := range []*bool{nil, new(false), new(false)} {
		role := *r
		role.Scoring, role.Template, role.Thinking = "chat_yes_no", "{query} {document}", thinking
		_, err := role.Score(ctx, pairs("q", "d"), model.ScoreOptions{})
		must(t, err)
	}
	want(t, "requests", len(f.received()), 2)
}

func TestWhatOfAStartCommandIsTheModel(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	identity := func(argv ...string) string {
		r := modeltest.Role("http://127.0.0.1:1/v1") // a role with start is not asked what it serves
		r.Start = engine.Command{Argv: append([]string{"serve", "--log-file", "out.txt"}, argv...), Dir: dir}
		lines, err := r.Identity(modeltest.Context(t))
		must(t, err)
		return fmt.Sprint(lines)
	}
	first := identity("org/small", "--port", "1")
	must(t, os.WriteFile(filepath.Join(dir, "out.txt"), []byte("listening"), 0o666))
	want(t, "after a log is written and a setting changed", identity("org/small", "--port", "2"), first)
	want(t, "another hub id is the same model", identity("org/large", "--port", "1") == first, false)
}

// The disk fills at each write in turn, for good or for that write alone.
func TestNoStorageFaultCostsAnAnswer(t *testing.T) {
	t.Parallel()
	for _, lasting := range []bool{true, false} {
		for n, reached := int64(1), true; reached; n++ {
			f, r := serve(t, nil)
			f.setPage("/v1/models", `{"data":[{"id":"fake"}]}`)
			r.Batch, r.Concurrency = 2, 1
			dir := t.TempDir()
			var writes atomic.Int64
			run := func(fault func() error) ([]float32, error) {
				store, err := cache.Open(t.Context(), dir, cache.Options{Fault: fault})
				if err != nil {
					return nil, err
				}
				hub := model.NewHub(-1)
				ctx := model.WithHub(engine.WithStore(t.Context(), store), hub)
				got, err := r.Embed(ctx, texts(numbered(5)...), model.EmbedOptions{})
				if err == nil {
					_, err = r.Chat(ctx, prompts("a", "b"), model.ChatOptions{})
				}
				return got.Data, errors.Join(err, hub.Close(), store.Close())
			}
			_, _ = run(func() error {
				if at := writes.Add(1); at == n || lasting && at > n {
					return errors.New("disk full")
				}
				return nil
			})
			reached = writes.Load() >= n
			got, err := run(nil)
			must(t, err)
			what := fmt.Sprintf("after a fault at write %d (lasting: %v), ", n, lasting)
			want(t, what+"calls", f.Items.Load(), 7)
			for i, text := range numbered(5) {
				near := func(a, b float32) bool { return max(a-b, b-a) < 1e-6 }
				want(t, what+text, slices.EqualFunc(got[256*i:256*(i+1)], modeltest.BagOfWords(text), near), true)
			}
			f.setPage("/v1/models", `{"data":[{"id":"other"}]}`)
			_, err = r.Chat(modeltest.ContextIn(t, dir, model.NewHub(-1)), prompts("c"), model.ChatOptions{})
			wantError(t, err, "now serves")
		}
	}
}
