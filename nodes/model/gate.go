package model

import (
	"context"
	"sync"
	"time"

	"golang.org/x/time/rate"

	"colieeflow/engine"
)

// A gate paces the requests to one model of one server.
type gate struct {
	// slots bounds the batches under way, each with its retries.
	slots            chan struct{}
	requests, tokens *rate.Limiter // nil for no limit
	pause            *pause

	mu     sync.Mutex
	active int
	// limit falls below the role's concurrency while the server is overloaded.
	limit   float64
	lowered time.Time
}

// A pause is a wait that a server asked for. It holds for every model at its URL.
type pause struct {
	mu    sync.Mutex
	until time.Time
}

func (p *pause) extend(d time.Duration) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if until := time.Now().Add(d); until.After(p.until) {
		p.until = until
	}
}

func (p *pause) left() time.Duration {
	p.mu.Lock()
	defer p.mu.Unlock()
	return time.Until(p.until)
}

// gate returns one gate for all roles that differ only in sampling or prompts.
func (h *Hub) gate(r *Role) *gate {
	key := [...]any{r.base(), r.Name, r.Concurrency, r.RequestsPerMinute, r.TokensPerMinute}
	return shared(&h.gates, key, func() *gate {
		g := &gate{slots: make(chan struct{}, r.Concurrency), limit: float64(r.Concurrency)}
		g.pause = shared(&h.pauses, r.base(), func() *pause { return &pause{} })
		// With a larger burst, the first minute would go over the limit.
		if r.RequestsPerMinute > 0 {
			g.requests = rate.NewLimiter(rate.Limit(r.RequestsPerMinute/60), 1)
		}
		if r.TokensPerMinute > 0 {
			g.tokens = rate.NewLimiter(rate.Limit(r.TokensPerMinute/60), int(r.TokensPerMinute/60)+1)
		}
		return g
	})
}

// enter waits until a request of so many tokens may be sent. Call leave after it.
func (g *gate) enter(ctx context.Context, tokens int) error {
	for {
		if err := g.waitForRates(ctx, tokens); err != nil {
			return err
		}
		for g.pause.left() <= 0 {
			if g.tryEnter() {
				return nil
			}
			if err := engine.Sleep(ctx, pollEvery); err != nil {
				return err
			}
		}
		// The rates are met again after a pause, or all who waited would leave at once.
		if err := engine.Sleep(ctx, g.pause.left()); err != nil {
			return err
		}
	}
}

func (g *gate) waitForRates(ctx context.Context, tokens int) error {
	now, delay := time.Now(), time.Duration(0)
	if g.requests != nil {
		delay = g.requests.ReserveN(now, 1).DelayFrom(now)
	}
	for ; g.tokens != nil && tokens > 0; tokens -= g.tokens.Burst() {
		delay = max(delay, g.tokens.ReserveN(now, min(tokens, g.tokens.Burst())).DelayFrom(now))
	}
	if delay == 0 {
		return context.Cause(ctx)
	}
	return engine.Sleep(ctx, delay)
}

func (g *gate) tryEnter() bool {
	g.mu.Lock()
	defer g.mu.Unlock()
	if g.active >= int(g.limit) {
		return false
	}
	g.active++
	return true
}

// leave halves the concurrency when the server is overloaded, and wins it back
// by one for each round of successes.
func (g *gate) leave(entered time.Time, err error) {
	g.mu.Lock()
	defer g.mu.Unlock()
	g.active--
	if err == nil {
		g.limit = min(g.limit+1/g.limit, float64(cap(g.slots)))
	} else if kindOf(err) == busy && entered.After(g.lowered) {
		g.limit, g.lowered = max(g.limit/2, 1), time.Now()
	}
}
