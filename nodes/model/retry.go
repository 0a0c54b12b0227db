package model

import (
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"net/http"
	"strings"
	"time"

	"github.com/cenkalti/backoff/v7"
	"github.com/rs/zerolog"

	"colieeflow/engine"
)

const (
	// firstContact is how long a server that has never answered is waited for,
	// unless the role sets its own wait. The likeliest cause is a wrong address.
	firstContact = 10 * time.Second
	// grace lets the replies that are about to arrive be stored when the user stops the run.
	grace = 2 * time.Second
)

type object = map[string]any

// A post is one request for a model's answers.
type post struct {
	url    string
	body   object
	tokens int
	// read takes the reply. It may return a transient fault to have the request sent again.
	read func(body []byte) error
}

// withExtra returns a body with the role's extra fields. Null removes a field,
// and an object is merged into one that is there, such as Ollama's options.
func withExtra(body object, extra json.RawMessage) object {
	var fields map[string]json.RawMessage
	_ = json.Unmarshal(extra, &fields) // Check has seen it, and it may be empty
	body = maps.Clone(body)
	for name, value := range fields {
		switch inner, isObject := body[name].(object); {
		case string(value) == "null":
			delete(body, name)
		case isObject && value[0] == '{':
			body[name] = withExtra(inner, value)
		default:
			body[name] = value
		}
	}
	return body
}

// post sends a request until it succeeds or cannot.
func (s *server) post(ctx context.Context, j *job, p post) error {
	body, err := json.Marshal(withExtra(p.body, json.RawMessage(s.role.Extra)))
	if err != nil {
		return err
	}
	flight, abort := context.WithCancel(context.WithoutCancel(ctx))
	defer abort()
	defer context.AfterFunc(j.inFlight, func() { time.AfterFunc(grace, abort) })()
	err = s.retry(ctx, func() error {
		if err := s.gate.enter(ctx, p.tokens); err != nil {
			return err
		}
		entered := time.Now()
		// The server may have changed during the wait at the gate.
		err := s.ready(ctx)
		var reply []byte
		if err == nil {
			reply, err = s.roundTrip(flight, p.url, body, s.role.Timeout)
		}
		s.gate.leave(entered, err)
		if err != nil {
			return err
		}
		return p.read(reply)
	})
	if err != nil {
		return err
	}
	s.worked.Store(true)
	return s.recordServed(ctx)
}

// retry calls try until it succeeds. A passing fault gets the role's retries,
// and a server that is down or busy gets the role's wait.
func (s *server) retry(ctx context.Context, try func() error) error {
	delays := &backoff.ExponentialBackOff{InitialInterval: 100 * time.Millisecond, RandomizationFactor: 0.5, Multiplier: 2, MaxInterval: 5 * time.Second}
	delays.Reset()
	var waitingSince time.Time
	for retries := 0; ; {
		err := try()
		if err == nil {
			return nil
		}
		if ctx.Err() != nil {
			return context.Cause(ctx)
		}
		f, delay := faultOf(err), delays.NextBackOff()
		if f.kind == transient && (f.status == 0 || f.status == http.StatusBadGateway) {
			// A tunnel or a proxy still takes requests for a server that has gone.
			if s.forget(); !s.answers(ctx) {
				f.kind = down
			}
		}
		switch f.kind {
		case transient:
			// A server that fails everything would otherwise have minutes of retries, for each part of each batch.
			if retries++; retries > s.role.Retries || retries > 1 && s.doubted.Load() && !s.worked.Load() {
				s.doubted.Store(true)
				return err
			}
			delay = max(delay, min(f.after, s.role.Wait))
		case busy, down:
			if waitingSince.IsZero() {
				waitingSince = time.Now()
			}
			left, err := s.keepWaiting(ctx, f, time.Since(waitingSince))
			if err != nil {
				return err
			}
			delay = min(delay, left)
		default:
			return s.explain(f, err)
		}
		if err := engine.Sleep(ctx, delay); err != nil {
			return err
		}
	}
}

// keepWaiting returns how much longer a server that is down or busy may be waited for.
func (s *server) keepWaiting(ctx context.Context, f *fault, waited time.Duration) (time.Duration, error) {
	wait := s.role.Wait
	unheardOf := !s.reached.Load() && len(s.role.Start.Argv) == 0
	if unheardOf && wait == defaultWait {
		wait = firstContact
	}
	if f.status != http.StatusTooManyRequests {
		s.forget() // it may come back with other weights
	}
	switch left := wait - waited; {
	case left <= 0 && unheardOf:
		return 0, fmt.Errorf("no server answers at %s (%s): start it, or correct the url", s.role.URL, f.message)
	case left <= 0:
		return 0, fmt.Errorf("%w after waiting %s for %s: %s", engine.ErrStopped, wait, s.role.URL, f.message)
	case f.after > left:
		return 0, fmt.Errorf("%w, since the server asks for a pause of %s and the role's wait is %s: %s", engine.ErrStopped, f.after.Round(time.Second), wait, f.message)
	}
	s.gate.pause.extend(f.after)
	if waited+f.after >= time.Second {
		s.warnings.Do(func() {
			zerolog.Ctx(ctx).Warn().Msgf("model %s: waiting up to %s for %s: %s", s.role, (wait - waited).Round(time.Second), s.role.URL, f.message)
		})
	}
	return wait - waited, nil
}

// explain adds what the user can do about a fault that no retry would mend.
func (s *server) explain(f *fault, err error) error {
	switch {
	case f.kind == noCredit:
		return fmt.Errorf("%w: %s", engine.ErrStopped, f.message)
	case f.kind == retired:
		listed := ""
		if names := s.description().names; len(names) > 0 {
			listed = "; the server lists " + excerpt(strings.Join(names, ", "))
		}
		return fmt.Errorf("%s (check the name %q and the url, which usually ends in /v1%s)", f.message, s.role.Name, listed)
	case f.status == http.StatusUnauthorized && s.role.KeyEnv == "":
		return fmt.Errorf("%s (put the key in an environment variable, and name that in key_env)", f.message)
	case f.status == http.StatusUnauthorized:
		return fmt.Errorf("%s (check the key in %s)", f.message, s.role.KeyEnv)
	}
	return err
}
