package model

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"strings"
	"time"

	"colieeflow/cache"
)

// askTimeout bounds a question that costs the server no work.
const askTimeout = 30 * time.Second

// The dialects that need routes of their own.
const (
	vLLM     = "vllm"
	llamaCpp = "llamacpp"
	ollama   = "ollama"
	tei      = "tei"
)

// A description is what a server says of itself.
type description struct {
	dialect string
	names   []string
	// weights tells what stands behind the role's name, or is "" if the server does not say.
	weights string
}

// ask decodes the reply to a GET. Only a server that is down or loading gives an
// error, since few have all of these routes.
func (s *server) ask(ctx context.Context, url string, timeout time.Duration, into any) error {
	body, err := s.roundTrip(ctx, url, nil, timeout)
	if err == nil {
		_ = json.Unmarshal(body, into) // fields of another type stay empty
		return nil
	}
	if f := faultOf(err); f.kind == down || f.kind == busy || f.kind == fatal && f.status == 0 {
		return err
	} else if f.kind == transient && !s.answers(ctx) {
		return faultf(down, "%s", f.message)
	}
	return nil
}

type listedModel struct {
	ID, Root string
	OwnedBy  string `json:"owned_by"`
	Meta     struct {
		Params int64 `json:"n_params"`
		Size   int64
	}
}

func (s *server) describe(ctx context.Context, timeout time.Duration) (d description, err error) {
	var list struct{ Data []listedModel }
	if err := s.ask(ctx, s.role.base()+"/models", timeout, &list); err != nil {
		return d, err
	}
	var ours listedModel
	for _, m := range list.Data {
		// A server with one model may well ignore the name.
		if d.names = append(d.names, m.ID); m.ID == s.role.Name || len(list.Data) == 1 {
			ours = m
		}
	}
	d.weights = cmp.Or(ours.Root, ours.ID)
	owner := ""
	if len(list.Data) > 0 {
		owner = list.Data[0].OwnedBy
	}
	switch {
	case owner == vLLM:
		d.dialect = vLLM
	case owner == llamaCpp:
		var props struct {
			Path string `json:"model_path"`
		}
		err = s.ask(ctx, s.root()+"/props", timeout, &props)
		d.dialect, d.weights = llamaCpp, cmp.Or(props.Path, d.weights)
	case len(list.Data) == 0:
		err = s.describeTEI(ctx, timeout, &d)
	default:
		err = s.describeOllama(ctx, timeout, &d)
	}
	if ours.Meta.Size > 0 || ours.Meta.Params > 0 {
		d.weights += fmt.Sprintf(" (%d parameters, %d bytes)", ours.Meta.Params, ours.Meta.Size)
	}
	return d, err
}

func (s *server) describeTEI(ctx context.Context, timeout time.Duration, d *description) error {
	var info struct {
		ID    string `json:"model_id"`
		Sha   string `json:"model_sha"`
		Dtype string `json:"model_dtype"`
	}
	err := s.ask(ctx, s.root()+"/info", timeout, &info)
	if info.ID != "" {
		d.dialect, d.names, d.weights = tei, []string{info.ID}, strings.Join(strings.Fields(info.ID+" "+info.Sha+" "+info.Dtype), " ")
	}
	return err
}

func (s *server) describeOllama(ctx context.Context, timeout time.Duration, d *description) error {
	var tags struct {
		Models []struct{ Name, Digest string }
	}
	err := s.ask(ctx, s.root()+"/api/tags", timeout, &tags)
	for _, m := range tags.Models {
		if m.Digest == "" {
			continue
		}
		if d.dialect != ollama {
			d.dialect, d.weights = ollama, ""
		}
		if name := s.role.Name; m.Name == name || m.Name == name+":latest" {
			d.weights = m.Name + " " + m.Digest
		}
	}
	return err
}

// servedKey has the URL even where the identity does not, because two machines
// may keep the same weights under different paths.
func (s *server) servedKey(ctx context.Context) (cache.Digest, error) {
	id, err := s.role.identity(ctx)
	return digestOf(protocolLabel, "served", id.digest.String(), s.role.base()), err
}

// adopt takes a description for the current one, unless the cache's answers came from other weights.
func (s *server) adopt(ctx context.Context, about description) error {
	key, err := s.servedKey(ctx)
	if err != nil {
		return err
	}
	before, err := recall(ctx, key)
	if err == nil {
		err = s.sameWeights(before, about.weights)
	}
	if err == nil {
		s.about, s.known, s.recorded = about, true, before != "" || about.weights == ""
	}
	return err
}

func (s *server) sameWeights(before, now string) error {
	if before == "" || now == "" || before == now {
		return nil
	}
	return fmt.Errorf("%s now serves %q, and the stored answers came from %q: serve that again, or give the role a new revision to start afresh with these weights",
		s.role.URL, now, before)
}

// recordServed ties the role to what the server holds. It waits for a first
// answer, so that a server started with the wrong model can simply be restarted.
func (s *server) recordServed(ctx context.Context) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.recorded {
		return nil
	}
	key, err := s.servedKey(ctx)
	if err != nil {
		return err
	}
	first, err := rememberBeside(ctx, key, s.about.weights)
	if err == nil {
		err = s.sameWeights(first, s.about.weights)
	}
	s.recorded = err == nil
	return err
}

// checkIfReachable stops a run whose cached steps came from other weights than
// the server now has. A cached run needs no server, so silence is no error.
func (s *server) checkIfReachable(ctx context.Context) error {
	// The port of a start command may now hold another role's model.
	if s.device != nil || s.lacksKey() {
		return nil
	}
	key, err := s.servedKey(ctx)
	if err != nil {
		return err
	}
	before, err := recall(ctx, key)
	if before == "" {
		return err
	}
	const patience = 3 * time.Second
	brief, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	if about, err := s.describe(brief, patience); err == nil {
		return s.sameWeights(before, about.weights)
	}
	return nil
}
