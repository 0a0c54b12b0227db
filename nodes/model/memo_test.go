package model_test

import (
	"encoding/hex"
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"colieeflow/cache"
	"colieeflow/engine"
	"colieeflow/nodes/model"
	"colieeflow/nodes/model/modeltest"
)

// If this test fails, every user's stored answers would be lost or misread by
// the change. It plants answers under fixed keys, for models that cannot be reached.
func TestKeysAndStoredFormsArePinned(t *testing.T) {
	ctx := modeltest.ContextIn(t, t.TempDir(), model.NewHub(0))
	for key, stored := range map[string]string{
		"3377270a9cce73941a1b1d227446bbdc6773fa5013d846a5bf43957f20a728ca": "\x05\x00\x00" + "\x00\x00\x80\x3f\x00\x00\x00\x00",
		"8055e66d658003f994ce0ef70cdb3c10e8e575e2633f1e9e6e375f920e280fcd": "\x05\x01\x00" + "\x00\x00\x00\x00\x00\x00\xe0\x3f\x00",
		"292c041fd7dca743a20d95cbd70933555f867d1667590fb9bf87beda3a09b019": "\x05\x02\x00" + `{"text":"Yes","finish":"stop"}`,
		"2f7da798ca11b4ec7a3a9524d266c6caef65750cd9d589b93c189589d100c221": "\x00\x00\x00" + `{"n":7}`,
	} {
		raw, err := hex.DecodeString(key)
		must(t, err)
		_, err = engine.Store(ctx).PutAnswers([][]byte{raw}, [][]byte{[]byte(stored)})
		must(t, err)
	}
	server := modeltest.Role("http://127.0.0.1:1/v1")
	server.Temperature, server.QueryPrefix = new(0.6), "query: "
	local := new(model.Role)
	local.Defaults("local")
	local.Backend, local.Name, local.Revision = model.Local, "org/model", strings.Repeat("a", 40)

	vectors, err := server.Embed(ctx, texts("契約 <a>"), model.EmbedOptions{Query: true})
	must(t, err)
	want(t, "vector", [2]float32(vectors.Data), [2]float32{1, 0})
	scores, err := local.Score(ctx, pairs("q", "d"), model.ScoreOptions{Instruction: "Find", QueryTokens: 64})
	must(t, err)
	want(t, "score", scores[0], 0.5)
	chat := prompts("hello")
	chat[0].Sample, chat[0].Attempt = 2, 1
	replies, err := server.Chat(ctx, chat, model.ChatOptions{MaxTokens: 9})
	must(t, err)
	want(t, "reply", replies[0], model.Reply{Text: "Yes", Finish: "stop", Tokens: 5, OutputTokens: 2})
	others, err := model.Call[struct{ N int }](ctx, local, model.Op{Name: "op", Options: object{"k": 1}, Weights: &model.Weights{
		Base: "989185c5f3858a9e21fee99715531bac8a921175b71c8b555756ab2095d31f72", Files: map[string]string{"adapter": "00"},
	}}, []model.Item{{Value: object{"text": "a <b>"}}})
	must(t, err)
	want(t, "result", others[0].N, 7)
}

func TestWhatEntersTheKeys(t *testing.T) {
	t.Parallel()
	f, base := serve(t, nil)
	ctx := modeltest.Context(t)
	for _, c := range []struct {
		name   string
		change func(r *model.Role)
		// sent is how many of a document, a pair and a prompt are sent again.
		sent    int64
		newStep bool
	}{
		{"first", func(*model.Role) {}, 3, false},
		{"pacing", func(r *model.Role) { r.Concurrency, r.Batch, r.Retries, r.URL = 1, 1, 0, r.URL+"/" }, 0, false},
		{"query prefix", func(r *model.Role) { r.QueryPrefix = "q: " }, 0, true},
		{"document prefix", func(r *model.Role) { r.DocumentPrefix = "d: " }, 1, true},
		{"temperature", func(r *model.Role) { r.Temperature = new(0.0) }, 1, true},
		{"seed", func(r *model.Role) { r.Seed = 1 }, 1, true},
		{"name", func(r *model.Role) { r.Name = "other" }, 3, true},
		{"extra", func(r *model.Role) { r.Extra = `{"dimensions":8}` }, 3, true},
		{"revision", func(r *model.Role) { r.Revision = "v1" }, 3, true},
		{"revision at another URL", func(r *model.Role) { r.Revision, r.URL = "v1", f.Serve(t) }, 0, true},
	} {
		r, before := *base, f.Items.Load()
		c.change(&r)
		_, embedErr := r.Embed(ctx, texts("a"), model.EmbedOptions{})
		_, scoreErr := r.Score(ctx, pairs("q", "d"), model.ScoreOptions{})
		_, chatErr := chatOnce(ctx, &r)
		old, _ := base.Identity(ctx)
		now, err := r.Identity(ctx)
		must(t, errors.Join(embedErr, scoreErr, chatErr, err))
		want(t, c.name+": items sent", f.Items.Load()-before, c.sent)
		want(t, c.name+": the step's key changes", !slices.Equal(old, now), c.newStep)
	}
}

func TestStepsShareCalls(t *testing.T) {
	t.Parallel()
	f, r := serve(t, func(http.ResponseWriter, call) bool {
		time.Sleep(5 * time.Millisecond)
		return false
	})
	hub := model.NewHub(-1)
	ctx := modeltest.ContextIn(t, t.TempDir(), hub)
	var steps []func() error
	for _, depth := range []int{100, 200, 200, 150} {
		steps = append(steps, func() error {
			scores, err := r.Score(ctx, pairs("number 99", numbered(depth)...), model.ScoreOptions{})
			if err == nil && slices.Index(scores, slices.Max(scores)) != 99 {
				err = fmt.Errorf("wrong scores at depth %d", depth)
			}
			return err
		})
	}
	together(t, steps...)
	want(t, "pairs sent", f.Items.Load(), 200)
	c := hub.Counts()[0]
	want(t, "counts", [2]int{c.Sent, c.Cached}, [2]int{200, 450})
}

func TestMaxCallsStopsResumably(t *testing.T) {
	t.Parallel()
	f, r := serve(t, nil)
	dir := t.TempDir()
	for _, c := range []struct {
		limit   int
		total   int64
		stopped bool
	}{{0, 0, true}, {45, 45, true}, {55, 100, false}, {0, 100, false}} {
		_, err := r.Embed(modeltest.ContextIn(t, dir, model.NewHub(c.limit)), texts(numbered(100)...), model.EmbedOptions{})
		want(t, "stopped", errors.Is(err, engine.ErrStopped), c.stopped)
		want(t, "texts sent", f.Items.Load(), c.total)
	}
}

func TestAnswersSurviveAFailedCommit(t *testing.T) {
	t.Parallel()
	f, r := serve(t, nil)
	dir, hub := t.TempDir(), model.NewHub(-1)
	store, err := cache.Open(t.Context(), dir, cache.Options{Fault: func() error {
		if f.Items.Load() > 0 {
			return errors.New("disk full")
		}
		return nil
	}})
	must(t, err)
	_, err = chatOnce(model.WithHub(engine.WithStore(t.Context(), store), hub), r)
	wantError(t, err, "disk full")
	must(t, errors.Join(hub.Close(), store.Close()))

	journals, _ := filepath.Glob(filepath.Join(dir, "scratch", "journals", "*"))
	whole, err := os.ReadFile(journals[0])
	must(t, errors.Join(err, os.WriteFile(journals[0], append(whole, whole[:len(whole)-3]...), 0o666)))
	got, err := chatOnce(modeltest.ContextIn(t, dir, model.NewHub(0)), r)
	must(t, err)
	want(t, "the reply from a journal with a torn end", got.Text, "hello")
}

func TestAModelThatFailsEverythingIsGivenUp(t *testing.T) {
	t.Parallel()
	f, r := serve(t, func(w http.ResponseWriter, _ call) bool { return reply(w, 400, `{"error":"unknown field"}`) })
	_, err := r.Chat(modeltest.Context(t), prompts(numbered(1000)...), model.ChatOptions{})
	wantError(t, err, "failed in a row", "unknown field")
	want(t, "few requests", len(f.received()) < 100, true)
}

func TestHubCommitIsPinnedAtFirstUse(t *testing.T) {
	var head atomic.Value
	hub := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Path != "/api/models/org/model/revision/main" {
			http.NotFound(w, r)
			return
		}
		reply(w, 200, object{"sha": head.Load()})
	}))
	defer hub.Close()
	downloads := t.TempDir()
	for name, value := range map[string]string{"HF_ENDPOINT": hub.URL, "HF_HOME": downloads, "HF_HUB_CACHE": downloads, "HF_HUB_OFFLINE": "", "HF_TOKEN": ""} {
		t.Setenv(name, value)
	}
	commit := func(store string, name string) string {
		r := new(model.Role)
		r.Defaults("m")
		r.Backend, r.Name = model.Local, name
		lines, err := r.Identity(modeltest.ContextIn(t, store, model.NewHub(-1)))
		if err != nil {
			return err.Error()
		}
		return lines[slices.IndexFunc(lines, func(l engine.Line) bool { return l.Name == "commit" })].Value
	}
	a, b, c, store := strings.Repeat("a", 40), strings.Repeat("b", 40), strings.Repeat("c", 40), t.TempDir()
	head.Store(a)
	want(t, "first use", commit(store, "org/model"), a)
	head.Store(b)
	want(t, "after an upload", commit(store, "org/model"), a)
	want(t, "another cache", commit(t.TempDir(), "org/model"), b)
	wantError(t, errors.New(commit(store, "org/typo")), "org/typo", "404")

	refs := filepath.Join(downloads, "models--org--model", "refs")
	must(t, errors.Join(os.MkdirAll(refs, 0o777), os.WriteFile(filepath.Join(refs, "main"), []byte(c), 0o666)))
	want(t, "a downloaded copy", commit(t.TempDir(), "org/model"), c)
}

func TestMissingUV(t *testing.T) {
	for _, name := range []string{"PATH", "XDG_CACHE_HOME", "HOME"} {
		t.Setenv(name, t.TempDir())
	}
	t.Setenv("COLIEEFLOW_PYTHON", "")
	r := new(model.Role)
	r.Defaults("m")
	r.Backend, r.Name = model.Local, t.TempDir()
	_, err := r.Embed(modeltest.Context(t), texts("a"), model.EmbedOptions{})
	wantError(t, err, "install", "uv")
}
