package model_test

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"testing"

	"colieeflow/nodes/model"
	"colieeflow/nodes/model/modeltest"
)

// A call is a POST that the server received; n counts from 1.
type call struct {
	modeltest.Request
	n      int
	path   string
	fields map[string]any
}

// A faulty server answers properly wherever its misbehave function declines to.
type faulty struct {
	modeltest.Fake
	url string

	mu    sync.Mutex
	calls []call
	// pages are the replies to GET requests, by path.
	pages map[string]string
}

func serve(t testing.TB, misbehave func(w http.ResponseWriter, c call) bool) (*faulty, *model.Role) {
	f := &faulty{pages: map[string]string{}}
	s := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		c := call{path: r.URL.Path}
		_, _ = json.Unmarshal(body, &c.Request), json.Unmarshal(body, &c.fields)
		f.mu.Lock()
		page := f.pages[r.URL.Path]
		if r.Method == http.MethodPost {
			c.n = len(f.calls) + 1
			f.calls = append(f.calls, c)
		}
		f.mu.Unlock()
		r.Body = io.NopCloser(bytes.NewReader(body))
		switch {
		case page != "":
			reply(w, 200, page)
		case c.n == 0 || misbehave == nil || !misbehave(w, c):
			f.ServeHTTP(w, r)
		}
	}))
	t.Cleanup(s.Close)
	f.url = s.URL + "/v1"
	role := modeltest.Role(f.url)
	role.Retries = 2
	return f, role
}

func (f *faulty) setPage(path, body string) {
	f.mu.Lock()
	defer f.mu.Unlock()
	f.pages[path] = body
}

func (f *faulty) received() []call {
	f.mu.Lock()
	defer f.mu.Unlock()
	return f.calls
}

func reply(w http.ResponseWriter, status int, body any) bool {
	w.WriteHeader(status)
	if text, ok := body.(string); ok {
		fmt.Fprint(w, text)
	} else {
		_ = json.NewEncoder(w).Encode(body)
	}
	return true
}

type object = map[string]any

func prompts(contents ...string) []model.Prompt {
	var all []model.Prompt
	for i, content := range contents {
		all = append(all, model.Prompt{ID: fmt.Sprint("q", i), Messages: []model.Message{{Role: "user", Content: content}}})
	}
	return all
}

func texts(contents ...string) []model.Text {
	var all []model.Text
	for i, content := range contents {
		all = append(all, model.Text{ID: fmt.Sprint("t", i), Text: content})
	}
	return all
}

func pairs(query string, documents ...string) []model.Pair {
	var all []model.Pair
	for i, document := range documents {
		all = append(all, model.Pair{ID: fmt.Sprint("d", i), Query: query, Document: document})
	}
	return all
}

func numbered(n int) []string {
	all := make([]string, n)
	for i := range all {
		all[i] = fmt.Sprint("text number ", i)
	}
	return all
}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func wantError(t testing.TB, err error, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if err == nil || !strings.Contains(err.Error(), part) {
			t.Fatalf("got the error %v, want one with %q", err, part)
		}
	}
}

func want[T comparable](t testing.TB, what string, got, want T) {
	t.Helper()
	if got != want {
		t.Fatalf("%s: got %v, want %v", what, got, want)
	}
}
