package model

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"os"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/rs/zerolog"
	"golang.org/x/time/rate"
)

// A server is the backend that speaks OpenAI's HTTP interface, in its dialects.
type server struct {
	role     *Role
	key      string
	client   *http.Client
	gate     *gate
	device   *device // for a role with a start command
	ceiling  atomic.Int64
	warnings rate.Sometimes
	// reached says that the server has answered something during this command.
	reached atomic.Bool
	// worked says that it has given a good answer, and doubted that a request has used up its retries.
	worked, doubted atomic.Bool
	// fitted holds the texts that were cut to a budget.
	fitted sync.Map
	// probeMu makes steps that start together share a probe.
	probeMu sync.Mutex

	mu sync.Mutex
	// about is current if known is set, and recorded says that the cache has it.
	about           description
	known, recorded bool
	// started is the last process of the start command, and cameUp says that it has answered.
	started  *process
	cameUp   bool
	restarts int
}

func newServer(h *Hub, r *Role) *server {
	transport := http.DefaultTransport.(*http.Transport).Clone()
	transport.MaxIdleConns, transport.MaxIdleConnsPerHost = 0, r.Concurrency
	s := &server{
		role: r, key: strings.TrimSpace(os.Getenv(r.KeyEnv)), gate: h.gate(r), warnings: rate.Sometimes{Interval: time.Minute},
		client: &http.Client{Transport: transport, CheckRedirect: stayOnHost},
	}
	if len(r.Start.Argv) > 0 {
		s.device = h.device(r.Device)
	}
	return s
}

// root is where the routes outside OpenAI's interface are.
func (s *server) root() string { return strings.TrimSuffix(s.role.base(), "/v1") }

func (s *server) lacksKey() bool { return s.role.KeyEnv != "" && s.key == "" }

func (s *server) program() string { return string(mustJSON(s.role.Start)) }

func (s *server) open(ctx context.Context, j *job) (release func(), err error) {
	if j.Name != "embed" && j.Name != "score" && j.Name != "chat" {
		return nil, fmt.Errorf("a server cannot do %q: this step needs a local or a command model", j.Name)
	}
	if s.lacksKey() {
		return nil, fmt.Errorf("the environment variable %s, which key_env names, is not set", s.role.KeyEnv)
	}
	release = func() {}
	if s.device != nil {
		if release, err = s.device.acquire(ctx, s.program()); err != nil {
			return nil, err
		}
	}
	s.forget() // hours may have passed since the last step
	if err = s.retry(ctx, func() error { return s.ready(ctx) }); err == nil {
		err = s.probe(ctx, j)
	}
	if err != nil {
		release()
		return nil, err
	}
	return release, nil
}

// ready returns nil once the server is up and is known to serve the weights that it served before.
func (s *server) ready(ctx context.Context) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.device != nil {
		if err := s.keepRunning(ctx); err != nil {
			return err
		}
	}
	if s.known {
		return nil
	}
	about, err := s.describe(ctx, askTimeout)
	if err != nil {
		return err
	}
	s.cameUp = true
	return s.adopt(ctx, about)
}

// keepRunning starts the role's server if it is not running.
func (s *server) keepRunning(ctx context.Context) error {
	if p := s.started; p != nil && p.crashed.Load() {
		if !s.cameUp {
			return fmt.Errorf("the start command ended before its server answered (it must stay in the foreground): %s", p.obituary())
		}
		if s.restarts++; s.restarts > s.role.Retries {
			return fmt.Errorf("the server that start launched has died %d times: %s", s.restarts, p.obituary())
		}
	}
	p, err := s.device.run(s.program(), func() (*process, error) {
		if s.answers(ctx) {
			return nil, fmt.Errorf("something already answers at %s, and it may hold another model: stop it, or remove start from the role", s.role.URL)
		}
		zerolog.Ctx(ctx).Info().Msgf("model %s: starting its server", s.role)
		return startProcess(ctx, s.role.Start, false, s.key)
	})
	if p != s.started {
		s.started, s.cameUp, s.known = p, false, false
	}
	return err
}

// answers reports whether anything speaks HTTP at the role's URL.
func (s *server) answers(ctx context.Context) bool {
	ctx, cancel := context.WithTimeout(ctx, askTimeout)
	defer cancel()
	req, err := http.NewRequestWithContext(ctx, http.MethodGet, s.role.base()+"/models", nil)
	if err != nil {
		return false
	}
	resp, err := s.client.Do(req)
	if err != nil {
		return false
	}
	defer resp.Body.Close()
	return resp.StatusCode != http.StatusBadGateway
}

func (s *server) forget() {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.known = false
}

func (s *server) description() description {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.about
}

func (s *server) batching(j *job) batching {
	// 32 inputs and 2 MB are the most that TEI takes by default.
	b := batching{items: cmp.Or(s.role.Batch, 32), tokens: 250_000, slots: s.gate.slots, ceiling: &s.ceiling}
	switch {
	case j.Name == "chat" || j.Name == "score" && s.role.Template != "":
		b.items = 1
	case j.Name == "score":
		b.together = func(x, y item) bool { return x.value.(pairItem).Query == y.value.(pairItem).Query }
	}
	return b
}

func (s *server) send(ctx context.Context, j *job, items []item) ([]result, error) {
	switch j.Name {
	case "embed":
		return s.embed(ctx, j, items)
	case "score":
		return s.score(ctx, j, items)
	}
	r, err := s.chat(ctx, j, items[0])
	return []result{r}, err
}

// decode reads a reply whose syntax is known to be right.
func decode(body []byte, into any) error {
	if err := unmarshalReply(body, into); err != nil {
		return faultf(transient, "the reply has an unexpected form: %s", excerpt(string(body)))
	}
	return nil
}

// usage is a reply's count of tokens.
type usage struct {
	Prompt     int `json:"prompt_tokens"`
	Completion int `json:"completion_tokens"`
	Total      int `json:"total_tokens"`
}

// share divides a batch's tokens among its items by their length.
func share(tokens int, items []item, results []result) {
	left := 0
	for _, it := range items {
		left += it.tokens + 1
	}
	for i, it := range items {
		results[i].Tokens = tokens * (it.tokens + 1) / left
		tokens, left = tokens-results[i].Tokens, left-(it.tokens+1)
	}
}

// An entry is one element of a list of vectors or scores.
type entry struct {
	Index     *int
	Embedding json.RawMessage
	Score     json.RawMessage
	Relevance json.RawMessage `json:"relevance_score"`
}

// byIndex returns n results in the order of the request.
func byIndex(entries []entry, n int) ([]result, error) {
	if len(entries) != n {
		return nil, faultf(transient, "the reply has %d entries for %d inputs", len(entries), n)
	}
	results, seen := make([]result, n), make([]bool, n)
	for _, e := range entries {
		if e.Index == nil || *e.Index < 0 || *e.Index >= n || seen[*e.Index] {
			return nil, faultf(transient, "the reply does not give each index from 0 to %d once", n-1)
		}
		if e.Relevance != nil {
			e.Score = e.Relevance
		}
		results[*e.Index], seen[*e.Index] = result{Vector: e.Embedding, Score: e.Score}, true
	}
	return results, nil
}
