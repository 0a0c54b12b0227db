package model

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"

	"colieeflow/cache"
	"colieeflow/engine"
	"colieeflow/engine/slurm"
)

// A Hub holds what the model calls of one command share: running models,
// devices, rate limits and counters.
type Hub struct {
	// Planning says that nothing will be sent, so no commit needs to be pinned.
	Planning bool
	// Cluster, if set, has models run in Slurm jobs.
	Cluster *slurm.Cluster

	maxCalls int
	claims   claims
	// These map a key to a function that makes the value once; see shared.
	identities, backends, devices, gates, pauses sync.Map

	mu       sync.Mutex
	admitted int
	counts   map[string]*Count
	planned  map[cache.Digest]bool
}

// NewHub returns a hub that sends at most maxCalls items; a negative number is no limit.
func NewHub(maxCalls int) *Hub {
	return &Hub{maxCalls: maxCalls, counts: map[string]*Count{}, planned: map[cache.Digest]bool{}}
}

type hubKey struct{}

// WithHub returns a context in which nodes can call models.
func WithHub(ctx context.Context, h *Hub) context.Context { return context.WithValue(ctx, hubKey{}, h) }

func hubOf(ctx context.Context) *Hub {
	h, ok := ctx.Value(hubKey{}).(*Hub)
	if !ok {
		panic("model: the context has no hub; add one with model.WithHub")
	}
	return h
}

// Close stops the workers and servers that the hub started.
func (h *Hub) Close() error {
	var wg sync.WaitGroup
	for name := range h.devices.Range {
		wg.Go(h.device(name.(string)).close)
	}
	wg.Wait()
	for role := range h.backends.Range {
		if s, ok := h.backend(role.(*Role)).(*server); ok {
			s.client.CloseIdleConnections()
		}
	}
	return h.claims.close()
}

// shared returns the value that build made for the first caller with this key.
func shared[T any](m *sync.Map, key any, build func() T) T {
	entry, _ := m.LoadOrStore(key, sync.OnceValue(build))
	return entry.(func() T)()
}

func (h *Hub) backend(r *Role) backend {
	return shared(&h.backends, r, func() backend {
		if r.Backend == OpenAI {
			return newServer(h, r)
		}
		return &child{role: r, device: h.device(r.Device)}
	})
}

// A Count is what one role was asked during a command. A call is one item: a
// text, a pair or a prompt.
type Count struct {
	Role string `json:"role"`
	Name string `json:"name"`
	// Sent and Cached count the calls that the model and the cache answered.
	Sent   int `json:"sent"`
	Cached int `json:"cached"`
	// Tokens and OutputTokens are those of the calls sent, or still to send.
	Tokens       int `json:"tokens"`
	OutputTokens int `json:"output_tokens"`
	// Estimated says that some tokens were reckoned from the length of the text.
	Estimated bool `json:"estimated,omitempty"`

	// ToSend counts, in a dry run, the calls that a run would send.
	ToSend int `json:"to_send,omitempty"`
	// Guessed is how many of ToSend depend on answers that are not known yet.
	Guessed int `json:"guessed,omitempty"`
	// Uncapped says that OutputTokens, in a dry run a bound, leaves out replies with no cap.
	Uncapped bool `json:"uncapped,omitempty"`
}

// Counts returns a Count for each role that was called, by role.
func (h *Hub) Counts() []Count {
	h.mu.Lock()
	defer h.mu.Unlock()
	var counts []Count
	for _, key := range slices.Sorted(maps.Keys(h.counts)) {
		counts = append(counts, *h.counts[key])
	}
	return counts
}

func (h *Hub) count(r *Role, add func(*Count)) {
	h.mu.Lock()
	defer h.mu.Unlock()
	// A grid can give one role several models.
	name := cmp.Or(r.Name, strings.Join(r.Command.Argv, " "))
	key := r.role + "\x00" + name
	if h.counts[key] == nil {
		h.counts[key] = &Count{Role: r.role, Name: name}
	}
	add(h.counts[key])
}

var errMaxCalls = fmt.Errorf("%w at the limit of --max-calls", engine.ErrStopped)

// admit returns how many of n calls fit under the limit, and counts them.
func (h *Hub) admit(n int) int {
	h.mu.Lock()
	defer h.mu.Unlock()
	if h.maxCalls >= 0 {
		n = min(n, h.maxCalls-h.admitted)
	}
	h.admitted += n
	return n
}

func (h *Hub) spent() bool {
	h.mu.Lock()
	defer h.mu.Unlock()
	return h.admitted == h.maxCalls
}
