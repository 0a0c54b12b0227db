package features

import (
	"context"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"colieeflow/nodes/ir"
)

// Propositions compares the points for which a query cites cases with each
// candidate, in the group proposition. The candidates compete: a term counts for
// less the more of them have it, and each score is a z-score among them.
//
// There are six ways to match: BM25 of words and of pairs of nearby words (words,
// pairs); the same in the candidate's best passage (passage_words, passage_pairs);
// pairs weighted by how few candidates share them (share), and those next to the
// marker alone (near). all is their mean. opening matches words and pairs in just
// the first two and a half passages, and closing matches words in the last: there
// a case says what it decides. Each gives the best score over the propositions, the
// widest lead over the other candidates (_lead) and the sum of reciprocal ranks
// (_votes). words_met and pairs_met are not z-scores, but the root of BM25 over the
// most that the proposition could score. coverage and jaccard compare a
// proposition's words with a passage's, and wins says that the candidate is some
// proposition's best.
type Propositions struct {
	// Ranking gives the rows: each query's candidates.
	Ranking ir.Ranking `in:"ranking"`
	// Propositions holds each query in pieces: its citation windows, or a model's
	// statements of them. Words count for more the nearer they are to a marker.
	Propositions ir.Docs   `in:"propositions"`
	Corpus       ir.Corpus `in:"corpus"`

	// Passage is the length of a candidate's passages, which overlap by half, in
	// words that are not function words.
	Passage int `param:"passage" min:"2"`
}

// The ways to match a proposition.
const (
	byWords = iota
	byPairs
	byPassageWords
	byPassagePairs
	byShare
	byNear
	byCoverage
	byJaccard
	byOpeningWords
	byOpeningPairs
	byClosing
	byWordsMet
	byPairsMet
	ways
)

var wayNames = [...]string{"words", "pairs", "passage_words", "passage_pairs", "share", "near"}

// Run implements engine.Node.
func (n Propositions) Run(ctx context.Context) (ir.Features, error) {
	names := []string{"coverage", "jaccard", "raw_share", "words_met", "pairs_met"}
	for _, way := range append(wayNames[:], "opening", "closing", "all") {
		names = append(names, way, way+"_lead", way+"_votes")
	}
	names = append(names, "wins", "mean")
	newReader := readers(n.Corpus)
	return pairTable(ctx, n.Ranking, named("proposition", names...), func() *matcher { return newMatcher(newReader(), n.Passage) }, func(m *matcher, b ir.Block) error {
		pieces, err := piecesOf(n.Propositions, "propositions", b.Query)
		if err != nil {
			return err
		}
		docs, err := m.candidates(b)
		if err != nil {
			return err
		}
		by := m.match(pieces, docs)
		columns := [][]float64{by[byCoverage].best(), by[byJaccard].best(), tame(by[byShare].best()), by[byWordsMet].best(), by[byPairsMet].best()}
		all, opening := consensus(by[:len(wayNames)]...), consensus(by[byOpeningWords], by[byOpeningPairs])
		var lead, votes []float64
		for _, c := range append(slices.Clone(by[:len(wayNames)]), opening, consensus(by[byClosing]), all) {
			lead, votes = c.standing()
			columns = append(columns, tame(c.best()), tame(lead), tame(votes))
		}
		wins, mean := make([]float64, len(docs)), make([]float64, len(docs))
		for d := range wins {
			wins[d] = flag(lead[d] > 0)
		}
		for _, scores := range all {
			floats.AddScaled(mean, 1/float64(len(all)), scores)
		}
		setColumns(b, append(columns, wins, tame(mean))...)
		return nil
	})
}

// tame draws in a long tail, in place, so that a few rows cannot steer a learner.
func tame(values []float64) []float64 {
	for i, x := range values {
		values[i] = math.Asinh(x)
	}
	return values
}
