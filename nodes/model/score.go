package model

import (
	"cmp"
	"context"
	"encoding/binary"
	"encoding/json"
	"fmt"
	"math"
	"strconv"

	"colieeflow/cache"
	"colieeflow/engine"
)

// A Pair is a query and a document to score.
type Pair struct{ ID, Query, Document string }

// ScoreOptions are a node's settings for Score.
type ScoreOptions struct {
	// Instruction replaces the role's.
	Instruction string
	// QueryTokens and DocumentTokens cut each side to a budget; 0 is none.
	QueryTokens, DocumentTokens int
	Weights                     *Weights
}

type pairItem struct {
	Query    string `json:"query"`
	Document string `json:"document"`
}

func (r *Role) scoreOptions(o ScoreOptions) scoreOptions {
	options := scoreOptions{
		Scoring: r.Scoring, Template: r.Template, Instruction: cmp.Or(o.Instruction, r.Instruction), Yes: r.Yes, No: r.No,
		QueryTokens: o.QueryTokens, DocumentTokens: o.DocumentTokens,
	}
	if r.Scoring == "chat_yes_no" {
		options.Thinking, options.ReasoningEffort = r.Thinking, r.ReasoningEffort
	}
	return options
}

// ScoreSettings returns the `options` object that Score would send, for an
// operation that must build the same prompts, such as fine-tuning.
func (r *Role) ScoreSettings(o ScoreOptions) json.RawMessage { return mustJSON(r.scoreOptions(o)) }

// Score returns each pair's relevance. With yes_no scoring that is the
// probability of yes against no.
func (r *Role) Score(ctx context.Context, pairs []Pair, o ScoreOptions) ([]float64, error) {
	options := r.scoreOptions(o)
	j, err := r.newJob(ctx, Op{Name: "score", Options: options, Weights: o.Weights}, r.pairItems(pairs, options))
	if err != nil {
		return nil, err
	}
	j.pack = func(r result) ([]byte, error) {
		score, err := r.score()
		return packScore(score, r.bounded), err
	}
	j.placeholder = func(i int) []byte {
		return packScore(float64(binary.LittleEndian.Uint32(j.items[i].digest[:]))/(1<<32), false)
	}
	if err := j.run(ctx); err != nil {
		return nil, err
	}
	scores, bounded := make([]float64, len(pairs)), 0
	for i, a := range j.answers {
		scores[i] = math.Float64frombits(binary.LittleEndian.Uint64(a.payload))
		bounded += int(a.payload[8])
	}
	noteCuts(ctx, "pairs", j.answers)
	if bounded > 0 {
		engine.Notef(ctx, "for %d of %d pairs the server listed only one of %q and %q, so the other was given the lowest log-probability listed",
			bounded, len(pairs), r.Yes, r.No)
	}
	return scores, nil
}

func (r *Role) pairItems(pairs []Pair, o scoreOptions) []item {
	// A long case stands in hundreds of pairs, and is read once.
	type summary struct {
		digest cache.Digest
		tokens int
	}
	seen := map[string]summary{}
	summarise := func(text string) summary {
		s, ok := seen[text]
		if !ok {
			s = summary{digestOf(text), estimateTokens(text)}
			seen[text] = s
		}
		return s
	}
	frame := estimateTokens(o.Template + o.Instruction)
	items := make([]item, len(pairs))
	for i, p := range pairs {
		q, d := summarise(p.Query), summarise(p.Document)
		items[i] = item{
			id: p.ID, value: pairItem{p.Query, p.Document}, digest: cache.Sum(q.digest[:], d.digest[:]),
			tokens: within(frame+within(q.tokens, o.QueryTokens)+within(d.tokens, o.DocumentTokens), r.MaxLength),
		}
	}
	return items
}

func (r result) score() (float64, error) {
	score, err := strconv.ParseFloat(string(r.Score), 64)
	if err != nil || math.IsNaN(score) {
		return 0, fmt.Errorf("the result has no number as its score: %s", excerpt(cmp.Or(string(r.raw), string(r.Score))))
	}
	return score, nil
}

func packScore(score float64, bounded bool) []byte {
	packed := append(binary.LittleEndian.AppendUint64(nil, math.Float64bits(score)), 0)
	if bounded {
		packed[8] = 1
	}
	return packed
}
