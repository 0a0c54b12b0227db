// Package modeltest is a fake model server, for tests.
package modeltest

import (
	"encoding/json"
	"hash/fnv"
	"math"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"
	"unicode"

	"colieeflow/nodes/model"
)

// A Request is the body of any call to the server.
type Request struct {
	Model       string
	Messages    []model.Message
	Seed        int
	Temperature *float64
	MaxTokens   int `json:"max_tokens"`
	Prompt      string
	Input       []string
	Query       string
	Documents   []string
}

// Text returns the messages, one after another.
func (r Request) Text() string {
	var parts []string
	for _, m := range r.Messages {
		parts = append(parts, m.Content)
	}
	return strings.Join(parts, "\n")
}

// A Fake answers as an OpenAI-style server does. Its functions may be called at once.
type Fake struct {
	// Chat returns the reply's content; by default it is the prompt.
	Chat func(Request) string
	// Embed is BagOfWords by default.
	Embed func(text string) []float32
	// Score serves the rerank route; it is Overlap by default.
	Score func(query, document string) float64
	// Items counts the texts, pairs and prompts that were answered.
	Items atomic.Int64
}

// Serve starts the server for the length of a test, and returns its base URL.
func (f *Fake) Serve(t testing.TB) string {
	s := httptest.NewServer(f)
	t.Cleanup(s.Close)
	return s.URL + "/v1"
}

// Role starts the server and returns a role that calls it.
func (f *Fake) Role(t testing.TB) *model.Role { return Role(f.Serve(t)) }

// Role returns a role for the server at url, which is trusted without a probe.
func Role(url string) *model.Role {
	r := new(model.Role)
	r.Defaults("fake")
	r.Backend, r.Name, r.URL, r.Probe = model.OpenAI, "fake", url, false
	return r
}

type object = map[string]any

func (f *Fake) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	var req Request
	if r.Method != http.MethodPost || json.NewDecoder(r.Body).Decode(&req) != nil {
		http.NotFound(w, r)
		return
	}
	var reply object
	var list []object
	switch r.URL.Path {
	case "/v1/chat/completions":
		content := req.Text()
		if f.Chat != nil {
			content = f.Chat(req)
		}
		list = []object{{"finish_reason": "stop", "message": object{"content": content}}}
		reply = object{"choices": list, "usage": object{"prompt_tokens": len(req.Text())/4 + 1, "completion_tokens": len(content)/4 + 1}}
	case "/v1/embeddings":
		embed := f.Embed
		if embed == nil {
			embed = BagOfWords
		}
		for i, text := range req.Input {
			list = append(list, object{"index": i, "embedding": embed(text)})
		}
		reply = object{"data": list}
	case "/v1/rerank":
		score := f.Score
		if score == nil {
			score = Overlap
		}
		for i, document := range req.Documents {
			list = append(list, object{"index": i, "relevance_score": score(req.Query, document)})
		}
		reply = object{"results": list}
	default:
		http.NotFound(w, r)
		return
	}
	f.Items.Add(int64(len(list)))
	_ = json.NewEncoder(w).Encode(reply) // the client may have gone
}

// BagOfWords hashes a text's words into a vector of unit length.
func BagOfWords(text string) []float32 {
	v := make([]float32, 256)
	v[0] = 0.01 // so that a text without words has a direction
	for _, word := range strings.FieldsFunc(strings.ToLower(text), func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) }) {
		h := fnv.New32a()
		h.Write([]byte(word))
		v[h.Sum32()%uint32(len(v))]++
	}
	norm := float32(math.Sqrt(dot(v, v)))
	for i := range v {
		v[i] /= norm
	}
	return v
}

// Overlap is the cosine of two texts' bags of words.
func Overlap(query, document string) float64 { return dot(BagOfWords(query), BagOfWords(document)) }

func dot(a, b []float32) (sum float64) {
	for i := range a {
		sum += float64(a[i]) * float64(b[i])
	}
	return sum
}
