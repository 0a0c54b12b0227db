package model_test

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"net/http"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"colieeflow/engine"
	"colieeflow/nodes/model"
	"colieeflow/nodes/model/modeltest"
)

// These tests imitate the faults of real servers, one for each row of the table in docs/models.md.

func chatOnce(ctx context.Context, r *model.Role) (model.Reply, error) {
	replies, err := r.Chat(ctx, prompts("hello"), model.ChatOptions{MaxTokens: 100})
	if err != nil {
		return model.Reply{}, err
	}
	return replies[0], nil
}

func choice(finish string, message object) object {
	return object{"choices": []object{{"finish_reason": finish, "message": message}}}
}

func TestFaultBlankLines(t *testing.T) {
	t.Parallel()
	release := make(chan struct{})
	defer close(release)
	f, r := serve(t, func(w http.ResponseWriter, c call) bool {
		fmt.Fprint(w, "\n\n\n")
		switch c.n {
		case 2:
			fmt.Fprint(w, `{"choices":[{"mess`)
		case 3:
			w.(http.Flusher).Flush()
			<-release
		}
		return c.n < 4
	})
	r.Retries, r.Timeout = 3, time.Second
	got, err := chatOnce(modeltest.Context(t), r)
	must(t, err)
	want(t, "text", got.Text, "hello")
	want(t, "requests", len(f.received()), 4)
}

func TestFaultErrorInside200(t *testing.T) {
	t.Parallel()
	_, r := serve(t, func(w http.ResponseWriter, c call) bool {
		switch {
		case c.Text() == "refused":
			return reply(w, 200, `{"error":{"code":403,"message":"Provider returned error","metadata":{"raw":"flagged by policy"}}}`)
		case c.n == 1:
			return reply(w, 200, `{"error":{"code":429,"message":"slow down"}}`)
		case c.n == 2:
			return reply(w, 200, `{"choices":null}`)
		}
		return c.n == 3 && reply(w, 200, choice("insufficient_system_resource", object{"content": "Ye"}))
	})
	ctx := modeltest.Context(t)
	got, err := chatOnce(ctx, r)
	must(t, err)
	want(t, "text", got.Text, "hello")
	_, err = r.Chat(ctx, prompts("refused"), model.ChatOptions{})
	wantError(t, err, "403", "flagged by policy")
}

func TestFaultReplyCutOff(t *testing.T) {
	t.Parallel()
	_, r := serve(t, func(w http.ResponseWriter, c call) bool {
		return c.MaxTokens < 200 && reply(w, 200, choice("length", object{"content": "", "reasoning_content": "Yes, or perhaps"}))
	})
	ctx := modeltest.Context(t)
	both := prompts("hello", "hello")
	both[1].Attempt, both[1].Longer = 1, 1
	got, err := r.Chat(ctx, both, model.ChatOptions{MaxTokens: 100})
	must(t, err)
	_, err = got[0].Answer()
	wantError(t, err, "cut off", "max_tokens")
	answer, err := got[1].Answer()
	must(t, err)
	want(t, "answer with the larger cap", answer, "hello")
}

func TestFaultAnswerInReasoning(t *testing.T) {
	t.Parallel()
	f, r := serve(t, func(w http.ResponseWriter, _ call) bool {
		return reply(w, 200, choice("stop", object{"content": nil, "reasoning_content": "Yes"}))
	})
	ctx := modeltest.Context(t)
	got, err := chatOnce(ctx, r)
	must(t, err)
	_, err = got.Answer()
	wantError(t, err, "reasoning parser")
	r.AnswerInReasoning = true
	got, err = chatOnce(ctx, r)
	must(t, err)
	want(t, "text", got.Text, "Yes")
	want(t, "requests", len(f.received()), 1)
}

func TestFaultThinkTags(t *testing.T) {
	for text, answer := range map[string]string{
		"No, wait.</think>\nYes":               "Yes",
		"<think>No</think> No </think> Yes":    "Yes",
		"<think>The answer is Yes, because of": "",
		"Yes</think>  ":                        "",
	} {
		got, err := model.Reply{Text: text, Finish: "stop"}.Answer()
		if got != answer || (err != nil) != (answer == "") {
			t.Errorf("%q gives %q, %v", text, got, err)
		}
	}
}

// The node reads the reply. The client's part is that another attempt is another call, and that both are kept.
func TestFaultConstraintIgnored(t *testing.T) {
	t.Parallel()
	f, r := serve(t, nil)
	f.Chat = func(q modeltest.Request) string {
		return map[bool]string{true: "Sure! Here it is.", false: "{}"}[q.Seed == 0]
	}
	ctx, attempts := modeltest.Context(t), prompts("hello", "hello")
	attempts[1].Attempt = 1
	for range 2 {
		got, err := r.Chat(ctx, attempts, model.ChatOptions{Schema: json.RawMessage(`{"type":"object"}`)})
		must(t, err)
		want(t, "replies", got[0].Text+got[1].Text, "Sure! Here it is.{}")
	}
	want(t, "requests", len(f.received()), 2)
}

func TestFaultJSONValidateFailed(t *testing.T) {
	t.Parallel()
	f, r := serve(t, func(w http.ResponseWriter, c call) bool {
		return c.fields["response_format"] != nil && reply(w, 400, `{"error":{"message":"Failed to generate JSON.","code":"json_validate_failed","failed_generation":"x"}}`)
	})
	_, err := r.Chat(modeltest.Context(t), prompts("hello"), model.ChatOptions{Schema: json.RawMessage(`{}`)})
	must(t, err)
	calls := f.received()
	if len(calls) != 3 || calls[0].Seed == calls[1].Seed {
		t.Errorf("want a new sample, then no JSON mode: %+v", calls)
	}
}

func TestFaultDailyQuota(t *testing.T) {
	t.Parallel()
	var resume atomic.Int64
	_, r := serve(t, func(w http.ResponseWriter, c call) bool {
		switch {
		case c.Text() == "hello":
			return reply(w, 429, `{"error":{"message":"Limit reached. Please try again in 9m38.016s.","code":"rate_limit_exceeded"}}`)
		case c.n == 1:
			resume.Store(time.Now().Add(600 * time.Millisecond).UnixNano())
			w.Header().Set("Retry-After", "0.6")
			return reply(w, 429, `{}`)
		case time.Now().UnixNano() < resume.Load():
			t.Errorf("%q was sent during the pause", c.Text())
		}
		return false
	})
	r.Wait = time.Minute
	other := *r
	other.Name = "another model at the endpoint"
	ctx, done := modeltest.Context(t), make(chan error)
	go func() {
		_, err := r.Chat(ctx, prompts("first"), model.ChatOptions{})
		done <- err
	}()
	for resume.Load() == 0 {
		time.Sleep(10 * time.Millisecond)
	}
	time.Sleep(300 * time.Millisecond)
	_, err := other.Chat(ctx, prompts("second"), model.ChatOptions{})
	must(t, errors.Join(err, <-done))

	_, err = chatOnce(ctx, r)
	wantError(t, err, "pause of 9m38s")
	want(t, "resumable", errors.Is(err, engine.ErrStopped), true)
}

func TestFaultRequestOverQuota(t *testing.T) {
	t.Parallel()
	f, r := serve(t, func(w http.ResponseWriter, _ call) bool {
		w.Header().Set("Retry-After", "60")
		return reply(w, 413, `{"error":{"message":"Request too large, please reduce your message size","code":"rate_limit_exceeded"}}`)
	})
	_, err := chatOnce(modeltest.Context(t), r)
	wantError(t, err, "q0", "reduce your message size")
	want(t, "requests", len(f.received()), 1)
}

func TestFaultLoadingAndOverloaded(t *testing.T) {
	t.Parallel()
	var active, refused atomic.Int64
	_, r := serve(t, func(w http.ResponseWriter, c call) bool {
		if c.n <= 3 {
			return reply(w, 503, `{"error":{"code":503,"message":"Loading model","type":"unavailable_error"}}`)
		}
		defer active.Add(-1)
		if active.Add(1) > 4 {
			refused.Add(1)
			return reply(w, 429, `{"error":"Model is overloaded","error_type":"overloaded"}`)
		}
		time.Sleep(10 * time.Millisecond)
		return false
	})
	r.Concurrency, r.Retries = 32, 0
	_, err := r.Chat(modeltest.Context(t), prompts(numbered(120)...), model.ChatOptions{})
	must(t, err)
	if n := refused.Load(); n > 70 {
		t.Errorf("%d requests were refused, so the concurrency was not lowered", n)
	}
}

func TestFaultOverflowUnderAnotherStatus(t *testing.T) {
	t.Parallel()
	for status, body := range map[int]string{
		500: `{"error":{"code":500,"message":"input (900 tokens) is too large to process. increase the physical batch size (current batch size: 512)"}}`,
		503: `{"error":{"code":400,"message":"too long","type":"exceed_context_size_error"}}`,
	} {
		f, r := serve(t, func(w http.ResponseWriter, c call) bool {
			return len(c.Text()+strings.Join(c.Input, "")) > 1000 && reply(w, status, body)
		})
		ctx, notes := engine.CollectNotes(modeltest.Context(t))
		long := strings.Repeat("word ", 600)
		_, err := r.Chat(ctx, prompts(long), model.ChatOptions{})
		wantError(t, err, "q0")
		want(t, "chat requests", len(f.received()), 1)

		_, err = r.Embed(ctx, texts("short", long), model.EmbedOptions{})
		must(t, err)
		wantError(t, errors.New(strings.Join(notes(), "")), "1 of 2 texts were cut")
		sent := map[string]bool{}
		for _, c := range f.received() {
			want(t, "sent again unchanged", sent[fmt.Sprint(c.fields)], false)
			sent[fmt.Sprint(c.fields)] = true
		}
	}
}

func TestFaultPromptCutSilently(t *testing.T) {
	t.Parallel()
	_, r := serve(t, func(w http.ResponseWriter, _ call) bool {
		body := choice("stop", object{"content": "Yes"})
		body["usage"] = object{"prompt_tokens": 2048}
		return reply(w, 200, body)
	})
	_, err := r.Chat(modeltest.Context(t), prompts(strings.Repeat("word ", 1800), strings.Repeat("word ", 4000), strings.Repeat("契約の", 4000)), model.ChatOptions{})
	wantError(t, err, "2 of 3", "q1", "q2", "cut the prompt")
}

func TestFaultEmbeddingOfAPrefix(t *testing.T) {
	t.Parallel()
	f, r := serve(t, nil)
	f.Embed = func(text string) []float32 { return modeltest.BagOfWords(text[:min(len(text), 1000)]) }
	r.Probe = true
	ctx, notes := engine.CollectNotes(modeltest.Context(t))
	long := texts("short", strings.Join(numbered(100), " "))
	_, err := r.Embed(ctx, long, model.EmbedOptions{})
	wantError(t, err, "t1", "cuts long texts")

	limited := *r
	limited.MaxLength = 200
	_, err = limited.Embed(ctx, long, model.EmbedOptions{})
	must(t, err)
	wantError(t, errors.New(strings.Join(notes(), "")), "1 of 2 texts were cut")
}

func TestFaultBatchTooLarge(t *testing.T) {
	t.Parallel()
	var refused atomic.Int64
	f, r := serve(t, func(w http.ResponseWriter, c call) bool {
		if len(c.Input) <= 10 {
			return false
		}
		if refused.Add(1) == 1 {
			return reply(w, 413, "Failed to buffer the request body: length limit exceeded")
		}
		return reply(w, 422, `{"message":"batch size 16 > maximum allowed batch size 10","code":422}`)
	})
	r.Concurrency = 1
	_, err := r.Embed(modeltest.Context(t), texts(numbered(200)...), model.EmbedOptions{})
	must(t, err)
	want(t, "refusals", refused.Load(), 2)
	want(t, "texts answered", f.Items.Load(), 200)
}

func TestFaultBadVectors(t *testing.T) {
	t.Parallel()
	vectors := map[string]string{"null": "[null,1,1]", "zero": "[0,0,0]", "short": "[1,1]", "bare": "[NaN,1,1]", "huge": "[1e99,1,1]", "packed": `"AADAfwAAgD8AAIA/"`}
	var mended atomic.Bool
	f, r := serve(t, func(w http.ResponseWriter, c call) bool {
		var data []string
		for i, text := range c.Input {
			if text == "crash" && !mended.Load() {
				return reply(w, 500, `{"error":"failed to encode response: json: unsupported value: NaN"}`)
			}
			vector := "[1,2,2]"
			if bad, ok := vectors[text]; ok && !mended.Load() {
				vector = bad
			}
			data = append(data, fmt.Sprintf(`{"index":%d,"embedding":%s}`, i, vector))
		}
		return reply(w, 200, `{"data":[`+strings.Join(data, ",")+`]}`)
	})
	ctx := modeltest.Context(t)
	all := texts(append(numbered(20), "null", "zero", "short", "bare", "huge", "packed", "crash")...)
	_, err := r.Embed(ctx, all, model.EmbedOptions{})
	failed, _ := errors.AsType[*model.ItemErrors](err)
	if failed == nil || len(failed.Items) != 7 || failed.Items[0].ID != "t20" {
		t.Fatalf("want the last seven texts named: %v", err)
	}
	mended.Store(true)
	got, err := r.Embed(ctx, all, model.EmbedOptions{})
	must(t, err)
	calls := f.received()
	want(t, "texts sent again", len(calls[len(calls)-1].Input), 7)
	want(t, "unit length", [3]float32(got.Data[:3]), [3]float32{1. / 3, 2. / 3, 2. / 3})
}

func TestFaultVectorsReorderedOrMissing(t *testing.T) {
	t.Parallel()
	_, r := serve(t, func(w http.ResponseWriter, c call) bool {
		var data []object
		for i, text := range slices.Backward(c.Input) {
			data = append(data, object{"index": i, "embedding": modeltest.BagOfWords(text)})
		}
		switch c.n {
		case 1:
			data = data[1:]
		case 2:
			data[0]["index"] = 0
		case 3:
			delete(data[len(data)-1], "index")
		}
		return reply(w, 200, object{"data": data})
	})
	r.Retries = 3
	got, err := r.Embed(modeltest.Context(t), texts("one", "two", "three"), model.EmbedOptions{})
	must(t, err)
	for i, text := range []string{"one", "two", "three"} {
		at := slices.Index(modeltest.BagOfWords(text), slices.Max(modeltest.BagOfWords(text)))
		want(t, "the vector of "+text, got.Data[i*got.Dim+at] > 0.99, true)
	}
}

func TestFaultWrongScores(t *testing.T) {
	t.Parallel()
	for name, scale := range map[string]float64{"inverted": -1, "tiny": 1e-20, "right": 1} {
		f, r := serve(t, nil)
		f.Score = func(q, d string) float64 { return scale * modeltest.Overlap(q, d) }
		r.Probe = true
		ctx := modeltest.Context(t)
		_, err := r.Score(ctx, pairs("a", "a", "b"), model.ScoreOptions{})
		if name != "right" {
			wantError(t, err, "Paris", "probe: false")
			want(t, "pairs sent", f.Items.Load(), 2)
			continue
		}
		must(t, err)
		_, err = r.Score(ctx, pairs("a", "c"), model.ScoreOptions{})
		must(t, err)
		want(t, "pairs sent, with one probe", f.Items.Load(), 5)
	}
}

func TestFaultNoLogprobs(t *testing.T) {
	t.Parallel()
	_, r := serve(t, func(w http.ResponseWriter, c call) bool {
		return reply(w, 200, `{"choices":[{"finish_reason":"length","logprobs":`+map[string]string{
			"q legacy":  `{"top_logprobs":[{"yes":-0.5,"no":-1.5,"Yes":-0.1}]}`,
			"q chat":    `{"content":[{"top_logprobs":[{"token":"no","logprob":-0.5},{"token":"yes","logprob":-1.5}]}]}`,
			"q one":     `{"top_logprobs":[{"yes":-1,"so":-4,"no":-9999.0}]}`,
			"q neither": `{"top_logprobs":[{"The":-1,"A":-2}]}`,
			"q null":    `null`,
		}[c.Prompt]+`}]}`)
	})
	r.Template = "{query} {document}"
	ctx, notes := engine.CollectNotes(modeltest.Context(t))
	got, err := r.Score(ctx, pairs("q", "legacy", "chat", "one"), model.ScoreOptions{})
	must(t, err)
	for i, odds := range []float64{1, -1, 3} {
		if math.Abs(got[i]-math.Exp(odds)/(math.Exp(odds)+1)) > 1e-12 {
			t.Errorf("score %d is %v", i, got[i])
		}
	}
	wantError(t, errors.New(strings.Join(notes(), "")), "for 1 of 3 pairs")
	_, err = r.Score(ctx, pairs("q", "neither"), model.ScoreOptions{})
	wantError(t, err, "d0", `neither "yes" nor "no"`)
	_, err = r.Score(ctx, pairs("q", "null"), model.ScoreOptions{})
	wantError(t, err, "no log-probabilities")
}

func TestFaultModelRetired(t *testing.T) {
	t.Parallel()
	for status, code := range map[int]string{404: "model_not_found", 400: "model_decommissioned"} {
		f, r := serve(t, func(w http.ResponseWriter, _ call) bool {
			return reply(w, status, object{"error": object{"message": "gone", "code": code}})
		})
		f.setPage("/v1/models", `{"data":[{"id":"new-a"},{"id":"new-b"}]}`)
		_, err := r.Chat(modeltest.Context(t), prompts(numbered(100)...), model.ChatOptions{})
		wantError(t, err, code, "new-a, new-b")
		if n := len(f.received()); n > 2*r.Concurrency {
			t.Errorf("%d requests went to a retired model", n)
		}
	}
}

func TestFaultDifferentAnswersAtTemperatureZero(t *testing.T) {
	t.Parallel()
	f, r := serve(t, nil)
	var n atomic.Int64
	f.Chat = func(modeltest.Request) string { return fmt.Sprint(n.Add(1)) }
	r.Temperature = new(0.0)
	votes, dir := prompts("hello", "hello", "hello"), t.TempDir()
	votes[2].Sample = 1
	first, err := r.Chat(modeltest.ContextIn(t, dir, model.NewHub(-1)), votes, model.ChatOptions{})
	must(t, err)
	again, err := r.Chat(modeltest.ContextIn(t, dir, model.NewHub(-1)), votes, model.ChatOptions{})
	must(t, err)
	if !slices.Equal(first, again) || first[0] != first[1] || first[0] == first[2] {
		t.Errorf("got %v, then %v", first, again)
	}
	want(t, "temperature sent", f.received()[0].fields["temperature"], any(0.0))
}
