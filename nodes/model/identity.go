package model

import (
	"context"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"

	"colieeflow/cache"
	"colieeflow/engine"
)

// An identity is what tells one model from another. Settings that only shape a
// request are left out: they enter the keys of the items that they touch, so a
// new query prefix keeps the documents' vectors.
type identity struct {
	lines  []engine.Line
	digest cache.Digest
	// commit is the pinned commit of a hub model.
	commit string
	err    error
}

func (id *identity) add(name, value string) {
	if value != "" {
		id.lines = append(id.lines, engine.Line{Name: name, Value: value})
	}
}

func (r *Role) identity(ctx context.Context) (*identity, error) {
	id := shared(&hubOf(ctx).identities, r, func() *identity { return r.identify(ctx) })
	return id, id.err
}

func (r *Role) identify(ctx context.Context) *identity {
	id := &identity{}
	id.add("backend", r.Backend)
	if id.err = r.addSource(ctx, id); id.err != nil {
		return id
	}
	for i, file := range r.Files {
		var digest string
		if digest, id.err = engine.HashPath(ctx, string(file)); id.err != nil {
			return id
		}
		id.add("file "+strconv.Itoa(i+1), digest)
	}
	if r.Backend != OpenAI {
		id.add("dtype", r.Dtype)
		id.add("pooling", r.Pooling)
	}
	if r.Layers > 0 {
		id.add("layers", strconv.Itoa(r.Layers))
	}
	id.add("max_length", strconv.Itoa(r.MaxLength))
	id.add("extra", string(r.Extra))
	var parts []string
	for _, line := range id.lines {
		parts = append(parts, line.Name, line.Value)
	}
	id.digest = digestOf(parts...)
	return id
}

// addSource adds the lines that say where the weights come from.
func (r *Role) addSource(ctx context.Context, id *identity) (err error) {
	name := r.source()
	switch {
	case r.Backend == OpenAI:
		id.add("name", r.Name)
		if r.Revision != "" {
			id.add("revision", r.Revision)
			return nil
		}
		id.add("url", r.base())
		return r.addStart(ctx, id)
	case filepath.IsAbs(name):
		digest, err := engine.HashPath(ctx, name)
		if err != nil {
			return err
		}
		id.add("folder", digest)
	case r.Backend == Local:
		if id.commit, err = pin(ctx, name, r.Revision); err != nil {
			return err
		}
		id.add("name", name)
		id.add("commit", id.commit)
	default:
		id.add("name", name)
		id.add("revision", r.Revision)
	}
	if r.Backend == Command {
		var lines []engine.Line
		lines, err = r.Command.Identity(ctx)
		id.lines = append(id.lines, lines...)
	}
	return err
}

// addStart adds the files, folders and hub ids that a start command names, since
// a server that is not running cannot be asked what it serves. Its other
// arguments are mostly ports and memory settings, whose tuning should cost no answers.
func (r *Role) addStart(ctx context.Context, id *identity) error {
	for i, arg := range r.Start.Argv {
		// An installed program, as against the user's script, is not the model.
		if i == 0 && (filepath.IsAbs(arg) || filepath.Base(arg) == arg) {
			continue
		}
		flag, value, joined := strings.Cut(arg, "=")
		if !joined {
			flag, value = r.Start.Argv[max(i-1, 0)], arg
		}
		// The server writes to its log, which would make it another model at each run.
		if strings.HasPrefix(flag, "--log") || filepath.Ext(value) == ".log" {
			continue
		}
		file := value
		if !filepath.IsAbs(file) {
			file = filepath.Join(r.Start.Dir, file)
		}
		if info, err := os.Stat(file); err == nil && info.Mode().IsRegular() {
			digest, err := engine.HashPath(ctx, file)
			if err != nil {
				return err
			}
			id.add("start file", digest)
		} else if strings.Contains(value, "/") && !strings.Contains(value, "://") && value != r.Name {
			id.add("start name", filepath.Join(filepath.Base(filepath.Dir(value)), filepath.Base(value)))
		}
	}
	return nil
}

func (r *Role) base() string { return strings.TrimRight(r.URL, "/") }

// Identity implements engine.Role.
func (r *Role) Identity(ctx context.Context) ([]engine.Line, error) {
	id, err := r.identity(ctx)
	if err != nil {
		return nil, fmt.Errorf("model %s: %w", r, err)
	}
	if s, ok := hubOf(ctx).backend(r).(*server); ok {
		if err := s.checkIfReachable(ctx); err != nil {
			return nil, fmt.Errorf("model %s: %w", r, err)
		}
	}
	all := identity{lines: id.lines[:len(id.lines):len(id.lines)]}
	all.add("instruction", r.Instruction)
	all.add("query_prefix", r.QueryPrefix)
	all.add("document_prefix", r.DocumentPrefix)
	all.add("scoring", r.Scoring)
	all.add("template", r.Template)
	all.add("yes", r.Yes)
	all.add("no", r.No)
	all.add("sampling", string(mustJSON(r.Sampling)))
	all.add("seed", strconv.Itoa(r.Seed))
	all.add("fine_tunes", strconv.FormatBool(r.FineTunes))
	all.add("constrain", strconv.FormatBool(r.Constrain))
	all.add("answer_in_reasoning", strconv.FormatBool(r.AnswerInReasoning))
	return all.lines, nil
}

// mustJSON encodes a value of this package's own, which cannot fail.
func mustJSON(v any) json.RawMessage {
	text, err := json.Marshal(v)
	if err != nil {
		panic(err)
	}
	return text
}
