package model

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"regexp"
	"strconv"
	"strings"
	"time"
)

// maxReply bounds the body of a server's reply.
const maxReply = 64 << 20

// stayOnHost follows a redirect only if the request, with its key and its text,
// goes unchanged to the same scheme, host and port.
func stayOnHost(req *http.Request, via []*http.Request) error {
	if first := via[0]; len(via) > 5 || req.Method != first.Method || req.URL.Scheme != first.URL.Scheme || req.URL.Host != first.URL.Host {
		return http.ErrUseLastResponse
	}
	return nil
}

// roundTrip makes one request, a GET if body is nil, and returns the JSON of a reply that reports no error.
func (s *server) roundTrip(ctx context.Context, url string, body []byte, timeout time.Duration) ([]byte, error) {
	// The deadline covers the body too, which a busy server may fill with blank lines for ever.
	timed, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()
	method := http.MethodGet
	if body != nil {
		method = http.MethodPost
	}
	req, err := http.NewRequestWithContext(timed, method, url, bytes.NewReader(body))
	if err != nil {
		return nil, err
	}
	req.Header.Set("Content-Type", "application/json")
	req.Header.Set("User-Agent", "colieeflow")
	if s.key != "" {
		req.Header.Set("Authorization", "Bearer "+s.key)
	}
	resp, err := s.client.Do(req)
	if err == nil {
		defer resp.Body.Close()
		s.reached.Store(true)
		body, err = io.ReadAll(io.LimitReader(resp.Body, maxReply+1))
	}
	switch {
	case err != nil && ctx.Err() != nil:
		return nil, context.Cause(ctx)
	case err != nil && timed.Err() != nil:
		return nil, faultf(transient, "%s gave no complete reply in %s", url, timeout)
	case err != nil:
		return nil, faultf(transportKind(err), "%s", hide(err.Error(), s.key))
	case len(body) > maxReply:
		return nil, faultf(tooMany, "the reply is larger than %d MiB", maxReply>>20)
	}
	// A short key, such as vLLM's customary EMPTY, may well be a word of the reply.
	if len(s.key) >= 8 {
		body = hideInJSON(body, s.key)
	}
	if f := classify(resp, bytes.TrimSpace(body)); f != nil {
		f.message = hide(f.message, s.key)
		return nil, f
	}
	return body, nil
}

// hideInJSON removes a key that a server echoes, so that it reaches no cache.
func hideInJSON(body []byte, key string) []byte {
	for _, form := range []string{key, strings.ReplaceAll(key, "/", `\/`), strings.Trim(string(mustJSON(key)), `"`)} {
		if bytes.Contains(body, []byte(form)) {
			body = bytes.ReplaceAll(body, []byte(form), []byte("[key]"))
		}
	}
	return body
}

func transportKind(err error) faultKind {
	if op, ok := errors.AsType[*net.OpError](err); ok && (op.Op == "dial" || op.Op == "proxyconnect") {
		return down
	}
	if text := err.Error(); errors.Is(err, http.ErrSchemeMismatch) || strings.Contains(text, "x509:") || strings.Contains(text, "invalid header field") {
		return fatal
	}
	return transient
}

// A complaint is an error as any of the servers writes it, at the top of the body or under "error".
type complaint struct {
	Error    json.RawMessage
	Message  json.RawMessage
	Type     json.RawMessage
	Code     json.RawMessage
	Detail   json.RawMessage
	Object   string
	Metadata struct{ Raw json.RawMessage }
}

// plain returns a JSON string's text, and any other value as it is written.
func plain(raw json.RawMessage) string {
	var text string
	if json.Unmarshal(raw, &text) != nil {
		return string(raw)
	}
	return text
}

// classify returns the fault that a reply reports, or nil. The body counts
// before the status, which gateways and some servers get wrong.
func classify(resp *http.Response, body []byte) *fault {
	var c complaint
	err := unmarshalReply(body, &c)
	status := resp.StatusCode
	if status/100 == 2 {
		if _, broken := errors.AsType[*json.SyntaxError](err); broken {
			kind := transient
			if bytes.Contains(body, []byte("NaN")) {
				kind = badItem
			}
			return &fault{kind: kind, message: fmt.Sprintf("the reply is empty, cut short or not JSON: %q", excerpt(string(body)))}
		}
		if plain(c.Error) == "" && c.Object != "error" {
			return nil
		}
		status = http.StatusInternalServerError
	}
	if status/100 == 3 {
		return &fault{status: status, message: fmt.Sprintf("the server redirects to %s, and neither text nor key follows a redirect to another address: set url to the right one",
			excerpt(resp.Header.Get("Location")))}
	}
	inner := c.Error
	_ = json.Unmarshal(inner, &c) // where it is a string, that is the message
	message := cmp.Or(plain(c.Message), plain(inner), plain(c.Detail), string(body))
	if raw := plain(c.Metadata.Raw); raw != "" {
		message += ": " + raw
	}
	code := plain(c.Code)
	if n, err := strconv.Atoi(code); err == nil && n >= 400 && n < 600 {
		status, code = n, ""
	}
	f := &fault{status: status, after: retryAfter(resp.Header, message)}
	f.kind = kindOfComplaint(status, strings.ToLower(message+" "+code+" "+plain(c.Type)))
	f.message = strings.TrimSpace(fmt.Sprintf("the server says %d %s", status, code)) + ": " + excerpt(message)
	return f
}

func containsAny(text string, markers ...string) bool {
	for _, marker := range markers {
		if strings.Contains(text, marker) {
			return true
		}
	}
	return false
}

func kindOfComplaint(status int, text string) faultKind {
	switch {
	case containsAny(text, "model_not_found", "model_decommissioned"):
		return retired
	case status == http.StatusPaymentRequired || strings.Contains(text, "insufficient_quota"):
		return noCredit
	case containsAny(text, "maximum context length", "exceed_context_size", "exceeds the available context", "context_length_exceeded",
		"exceeds the context length", "longer than the context length", "maximum model length", "too large to process",
		"must have less than", "larger than the max context"):
		return tooLong
	case status == http.StatusRequestEntityTooLarge || containsAny(text, "maximum allowed batch size", "out of memory"):
		// This covers a request larger than a whole minute's quota, for which no wait would help.
		return tooMany
	case status == http.StatusTooManyRequests || status == http.StatusServiceUnavailable || status == 529 || strings.Contains(text, "loading model"):
		return busy
	case status == http.StatusNotFound:
		return retired
	case status == http.StatusUnauthorized || status == http.StatusForbidden || status == http.StatusMethodNotAllowed || status == http.StatusNotImplemented:
		return fatal
	case status == http.StatusFailedDependency || strings.Contains(text, "value: nan"):
		return badItem
	case status >= 500 || status == http.StatusRequestTimeout || status == http.StatusConflict:
		return transient
	}
	return badItem
}

var tryAgainIn = regexp.MustCompile(`try again in ((?:[\d.]+(?:h|ms|m|s))+)`)

func retryAfter(header http.Header, message string) time.Duration {
	if d, err := time.ParseDuration(header.Get("Retry-After-Ms") + "ms"); err == nil {
		return d
	}
	if d, err := time.ParseDuration(header.Get("Retry-After") + "s"); err == nil {
		return d
	}
	if when, err := http.ParseTime(header.Get("Retry-After")); err == nil {
		return time.Until(when)
	}
	if m := tryAgainIn.FindStringSubmatch(message); m != nil {
		d, _ := time.ParseDuration(m[1])
		return d
	}
	return 0
}
