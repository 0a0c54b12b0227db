package model

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"colieeflow/cache"
)

// probe looks for the faults that give well-formed wrong answers. A pass is
// remembered, so a resumed run does not repeat it.
func (s *server) probe(ctx context.Context, j *job) error {
	var subject cache.Digest
	var test func() error
	switch {
	case !s.role.Probe:
		return nil
	case j.Name == "score":
		subject, test = digestOf(s.role.Scoring, s.role.Template, s.role.Yes, s.role.No), func() error { return s.probeRanking(ctx, j) }
	case j.Name == "embed" && s.description().dialect == "":
		// The dialects that we know refuse a text that is too long.
		longest := slices.MaxFunc(j.items, func(a, b item) int {
			return cmp.Compare(len(a.value.(textItem).Text), len(b.value.(textItem).Text))
		})
		subject, test = longest.digest, func() error { return s.probeLength(ctx, j, longest) }
	default:
		return nil
	}
	s.probeMu.Lock()
	defer s.probeMu.Unlock()
	key := digestOf(protocolLabel, "probe", j.identity.digest.String(), s.role.base(), subject.String())
	if passed, err := recall(ctx, key); passed != "" || err != nil {
		return err
	}
	if err := test(); err != nil {
		return err
	}
	_, err := remember(ctx, key, "passed")
	return err
}

// probeRanking catches a reranker that is served without its template or its classifier head.
func (s *server) probeRanking(ctx context.Context, j *job) error {
	const query, margin = "What is the capital of France?", 1e-3
	documents := [2]string{"The capital of France is Paris.", "London lies on the Thames, and has many parks."}
	// The node's instruction may ask for something else, such as precedents.
	o := s.role.scoreOptions(ScoreOptions{Instruction: "Given a question, retrieve passages that answer it"})
	test := &job{Name: j.Name, Options: o, inFlight: j.inFlight}
	var scores [2]float64
	for i, document := range documents {
		results, err := s.score(ctx, test, []item{{value: pairItem{query, document}}})
		if err == nil {
			scores[i], err = results[0].score()
		}
		if err != nil {
			return fmt.Errorf("scoring a test pair: %w", err)
		}
	}
	if scores[0]-scores[1] < margin {
		return fmt.Errorf("for %q the server scores %q at %g and %q at %g: check its template and that it has the model's classifier head, or set probe: false to trust it",
			query, documents[0], scores[0], documents[1], scores[1])
	}
	return nil
}

// probeLength catches an embedder that reads only the start of a text, by
// changing the end of the longest one.
func (s *server) probeLength(ctx context.Context, j *job, longest item) error {
	const shortEnough = 400 // bytes, which no model's window is too small for
	p, err := s.fitText(ctx, longest.value.(textItem).Text)
	if err != nil || len(p.text) < shortEnough {
		return err
	}
	start := shorten(p.text, 0.95)
	words := (len(p.text) - len(start)) / 6
	var vectors [2][]float32
	for i, word := range []string{" water", " money"} {
		results, err := s.embedTexts(ctx, j, []item{longest}, []string{start + strings.Repeat(word, words)})
		if kindOf(err).refusesItem() {
			return nil // it refuses what it cannot read, and the item's own call will say so
		}
		if err != nil {
			return err
		}
		vectors[i], _ = decodeVector(results[0].Vector)
	}
	if len(vectors[0]) == 0 || len(vectors[0]) != len(vectors[1]) {
		return nil
	}
	var distance float64
	for i, x := range vectors[0] {
		distance += float64(x-vectors[1][i]) * float64(x-vectors[1][i])
	}
	if distance < 1e-9 {
		return fmt.Errorf("the server gives %s (about %d tokens) the same vector whatever its end is, so it cuts long texts without saying: chunk them, or set max_length below the server's limit",
			longest.id, estimateTokens(p.text))
	}
	return nil
}
