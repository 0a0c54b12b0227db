package model_test

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"colieeflow/engine"
	"colieeflow/nodes/model"
	"colieeflow/nodes/model/modeltest"
)

func TestOtherWeightsBehindAURLAreNoticed(t *testing.T) {
	t.Parallel()
	for name, pages := range map[string]map[string]string{
		"vLLM":         {"/v1/models": `{"data":[{"id":"fake","root":"%s","owned_by":"vllm"}]}`},
		"llama-server": {"/v1/models": `{"data":[{"id":"fake","owned_by":"llamacpp"}]}`, "/props": `{"model_path":"%s"}`},
		"TEI":          {"/info": `{"model_id":"org/m","model_sha":"%s"}`},
		"Ollama":       {"/v1/models": `{"data":[{"id":"fake:latest"}]}`, "/api/tags": `{"models":[{"name":"fake:latest","digest":"%s"}]}`},
		"other":        {"/v1/models": `{"data":[{"id":"%s"}]}`},
	} {
		f, r := serve(t, func(w http.ResponseWriter, c call) bool {
			return c.path == "/api/chat" && reply(w, 200, `{"done":true}`)
		})
		dir := t.TempDir()
		run := func(weights string) error {
			for path, page := range pages {
				f.setPage(path, strings.ReplaceAll(page, "%s", weights))
			}
			ctx := modeltest.ContextIn(t, dir, model.NewHub(-1))
			if _, err := r.Identity(ctx); err != nil {
				return err
			}
			_, err := chatOnce(ctx, r)
			return err
		}
		must(t, errors.Join(run("old"), run("old")))
		wantError(t, run("new"), "now serves", "new", "old")
		r.Revision = "2"
		must(t, run("new"))
		want(t, name+": prompts sent", len(f.received()), 2)
	}
}

// listen serves at an address until the returned function is called.
func listen(t *testing.T, address string, h http.Handler) (stop func()) {
	l, err := net.Listen("tcp", address)
	if err != nil {
		t.Error(err)
		return func() {}
	}
	s := &http.Server{Handler: h}
	go func() { _ = s.Serve(l) }()
	stop = func() { _ = s.Close() }
	t.Cleanup(stop)
	return stop
}

func TestServerThatGoesDown(t *testing.T) {
	t.Parallel()
	for comesBackWith, outcome := range map[string]string{"same": "", "other": "now serves", "": "stopped after waiting"} {
		address, gone := freeAddress(t), make(chan struct{})
		var calls atomic.Int64
		handler := func(weights string) http.HandlerFunc {
			return func(w http.ResponseWriter, r *http.Request) {
				switch {
				case r.URL.Path == "/v1/models":
					reply(w, 200, object{"data": []object{{"id": weights}}})
				case r.Method == http.MethodPost && calls.Add(1) == 20:
					close(gone)
					<-r.Context().Done()
				default:
					new(modeltest.Fake).ServeHTTP(w, r)
				}
			}
		}
		stop := listen(t, address, handler("same"))
		go func() {
			<-gone
			if stop(); comesBackWith != "" {
				time.Sleep(500 * time.Millisecond)
				listen(t, address, handler(comesBackWith))
			}
		}()
		r := modeltest.Role("http://" + address + "/v1")
		r.Retries, r.Concurrency = 0, 1
		if comesBackWith == "" {
			r.Wait = 300 * time.Millisecond
		}
		_, err := r.Chat(modeltest.Context(t), prompts(numbered(40)...), model.ChatOptions{})
		if outcome == "" {
			must(t, err)
		} else {
			wantError(t, err, outcome, "19 of 40")
		}
	}
}

func TestKeyStaysSecret(t *testing.T) {
	const key = "sk-live/0123456789"
	t.Setenv("TEST_KEY", key+"\n")
	elsewhere := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { t.Error("a redirect to another port was followed") }))
	defer elsewhere.Close()
	s := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		header := r.Header.Get("Authorization")
		switch first, rest, _ := strings.Cut(r.URL.Path[1:], "/"); {
		case header != "Bearer "+key:
			t.Errorf("the header is %q", header)
		case first == "away":
			http.Redirect(w, r, elsewhere.URL+"/?key="+key, http.StatusTemporaryRedirect)
		case first == "moved":
			http.Redirect(w, r, "/echo/"+rest, http.StatusPermanentRedirect)
		case first == "refuse":
			reply(w, 401, `{"error":{"message":"bad key `+strings.ReplaceAll(key, "/", `\/`)+`"}}`)
		default:
			reply(w, 200, choice("stop", object{"content": header}))
		}
	}))
	defer s.Close()
	dir := t.TempDir()
	ctx := modeltest.ContextIn(t, dir, model.NewHub(-1))
	for path, says := range map[string]string{"away": "redirects", "moved": "Bearer [key]", "refuse": "check the key in TEST_KEY"} {
		r := modeltest.Role(s.URL + "/" + path)
		r.KeyEnv = "TEST_KEY"
		got, err := chatOnce(ctx, r)
		lines, _ := r.Identity(ctx)
		if all := fmt.Sprint(got, err, lines); strings.Contains(all, "0123456789") || !strings.Contains(all, says) {
			t.Errorf("%s: %s", path, all)
		}
	}
	must(t, filepath.WalkDir(dir, func(path string, _ fs.DirEntry, err error) error {
		if text, _ := os.ReadFile(path); bytes.Contains(text, []byte("0123456789")) {
			t.Errorf("the key is in %s", path)
		}
		return err
	}))
	r := modeltest.Role(s.URL)
	r.KeyEnv = "TEST_UNSET_KEY"
	_, err := chatOnce(ctx, r)
	wantError(t, err, "TEST_UNSET_KEY", "not set")
}

func TestEndlessReplyIsRefused(t *testing.T) {
	t.Parallel()
	_, r := serve(t, func(w http.ResponseWriter, _ call) bool {
		for block := bytes.Repeat([]byte(" "), 1<<20); ; {
			if _, err := w.Write(block); err != nil {
				return true
			}
		}
	})
	_, err := chatOnce(modeltest.Context(t), r)
	wantError(t, err, "larger than 64 MiB")
}

func TestRateLimits(t *testing.T) {
	t.Parallel()
	for name, limit := range map[string]func(*model.Role){
		"requests": func(r *model.Role) { r.RequestsPerMinute = 1200 },
		"tokens":   func(r *model.Role) { r.TokensPerMinute = 60 * 660 },
	} {
		_, r := serve(t, nil)
		limit(r)
		start := time.Now()
		_, err := r.Chat(modeltest.Context(t), prompts(numbered(10)...), model.ChatOptions{MaxTokens: 96})
		must(t, err)
		if took := time.Since(start); took < 450*time.Millisecond {
			t.Errorf("with a limit on %s, ten calls took only %s", name, took)
		}
	}
}

func TestNativeRoutes(t *testing.T) {
	t.Parallel()
	native := func(w http.ResponseWriter, c call) bool {
		if c.fields["truncate"] != false {
			t.Errorf("%s may cut the text", c.path)
		}
		return reply(w, 200, map[string]string{
			"/embed":        `[[3,4]]`,
			"/rerank":       `[{"index":1,"score":0.9},{"index":0,"score":0.5}]`,
			"/api/embed":    `{"embeddings":[[3,4]],"prompt_eval_count":2}`,
			"/api/chat":     `{"done":true,"done_reason":"stop","message":{"content":"Yes","thinking":"Hm"},"prompt_eval_count":3,"eval_count":2}`,
			"/api/generate": `{"done":true,"logprobs":[{"top_logprobs":[{"token":"yes","logprob":-1},{"token":"no","logprob":-1}]}]}`,
		}[c.path])
	}
	f, tei := serve(t, native)
	f.setPage("/info", `{"model_id":"org/m"}`)
	f, ollama := serve(t, native)
	f.setPage("/v1/models", `{"data":[{"id":"fake:latest"}]}`)
	f.setPage("/api/tags", `{"models":[{"name":"fake:latest","digest":"1"}]}`)
	ollama.Template = "{query}{document}"
	for _, r := range []*model.Role{tei, ollama} {
		ctx := modeltest.Context(t)
		vectors, err := r.Embed(ctx, texts("a"), model.EmbedOptions{})
		must(t, err)
		want(t, "vector", [2]float32(vectors.Data), [2]float32{0.6, 0.8})
		scores, err := r.Score(ctx, pairs("q", "a", "b"), model.ScoreOptions{})
		must(t, err)
		want(t, "score", scores[0], 0.5)
	}
	ollama.TopK, ollama.Thinking, ollama.MaxLength, ollama.Extra = new(20), new(true), 4096, `{"options":{"num_thread":1}}`
	got, err := chatOnce(modeltest.Context(t), ollama)
	must(t, err)
	want(t, "reply", got, model.Reply{Text: "Yes", Reasoning: "Hm", Finish: "stop", Tokens: 3, OutputTokens: 2})
	sent := f.received()[len(f.received())-1].fields
	want(t, "request", fmt.Sprint(sent["think"], sent["options"]), "true map[num_ctx:4096 num_predict:100 num_thread:1 seed:0 top_k:20]")
}

func TestRequestBodies(t *testing.T) {
	t.Parallel()
	f, r := serve(t, func(w http.ResponseWriter, c call) bool {
		return c.fields["logprobs"] != nil && reply(w, 200,
			`{"choices":[{"logprobs":{"content":[{"top_logprobs":[{"token":" Yes","logprob":-1},{"token":"NO","logprob":-1}]}]}}]}`)
	})
	r.TopK, r.Thinking, r.Extra = new(20), new(false), `{"provider":{"allow_fallbacks":false},"seed":null}`
	r.Scoring, r.Template, r.MaxLength = "chat_yes_no", "{instruction}|{query}|{document}|end", 20
	ctx, notes := engine.CollectNotes(modeltest.Context(t))
	_, err := chatOnce(ctx, r)
	must(t, err)
	want(t, "chat", fmt.Sprint(f.received()[0].fields),
		"map[chat_template_kwargs:map[enable_thinking:false] max_tokens:100 messages:[map[content:hello role:user]] model:fake provider:map[allow_fallbacks:false] top_k:20]")

	_, err = r.Score(ctx, pairs("{document}, and more", strings.Repeat("あ", 50)), model.ScoreOptions{Instruction: "I", QueryTokens: 3})
	must(t, err)
	want(t, "prompt", f.received()[1].Text(), "I|{document}, |"+strings.Repeat("あ", 11)+"|end")
	wantError(t, errors.New(strings.Join(notes(), "")), "lost 41 tokens")
}

func TestCheck(t *testing.T) {
	for says, change := range map[string]func(r *model.Role){
		"needs a url":                   func(r *model.Role) { r.URL = "127.0.0.1:8000" },
		"no password":                   func(r *model.Role) { r.URL = "http://me:secret@127.0.0.1/v1" },
		"not the key itself":            func(r *model.Role) { r.KeyEnv = "sk-secret" },
		"needs a template":              func(r *model.Role) { r.Scoring = "yes_no" },
		"both {query} and {document}":   func(r *model.Role) { r.Template = "{query} {doc}" },
		"setting of the openai backend": func(r *model.Role) { r.Backend = model.Local },
		"extra must be":                 func(r *model.Role) { r.Extra = "[1]" },
		"released must be":              func(r *model.Role) { r.Released = "June 2025" },
	} {
		r := modeltest.Role("http://127.0.0.1:1/v1")
		must(t, r.Check())
		change(r)
		wantError(t, r.Check(), says)
		want(t, "the secret is quoted", strings.Contains(r.Check().Error(), "secret"), false)
	}
}
