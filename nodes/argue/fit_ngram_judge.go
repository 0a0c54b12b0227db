package argue

import (
	"context"
	"fmt"
	"io"
	"slices"

	"github.com/cespare/xxhash/v2"

	"colieeflow/nodes/internal/linear"
	"colieeflow/nodes/internal/par"
	"colieeflow/nodes/internal/trees"
	"colieeflow/nodes/ir"
)

// FitNgramJudge learns claims and verdicts with no pre-trained model. Logistic
// regressions over character n-grams score each claim, the facts and the whole
// case. Boosted trees, trained on out-of-fold scores, then weigh each claim
// against the other party's, and the claims together for the verdict.
type FitNgramJudge struct {
	Queries ir.Torts    `in:"queries"`
	Labels  ir.Outcomes `in:"labels"`

	NgramSettings
}

// A JudgeModel is what argue.fit_ngram_judge learned.
type JudgeModel struct {
	Ngrams                   []int
	ClaimTrees, VerdictTrees trees.Forest
	Rarity                   []float32 `cbor:"-"`
	Claim, Facts, Whole      []float32 `cbor:"-"`
}

// Bulk implements engine.Bulky.
func (m *JudgeModel) Bulk() []any { return []any{&m.Rarity, &m.Claim, &m.Facts, &m.Whole} }

// Show implements engine.Shower.
func (m JudgeModel) Show(w io.Writer) error {
	_, err := fmt.Fprintf(w, "character n-grams %v, %d trees for claims and %d for verdicts\n", m.Ngrams, len(m.ClaimTrees), len(m.VerdictTrees))
	return err
}

// Run implements engine.Node.
func (n FitNgramJudge) Run(ctx context.Context) (JudgeModel, error) {
	m := JudgeModel{Ngrams: n.Ngrams}
	examples, err := examplesOf(n.Queries, n.Labels)
	if err != nil {
		return m, err
	}
	torts := make([]ir.Tort, len(examples))
	for i, e := range examples {
		torts[i] = e.Tort
	}
	cases, texts, err := caseGramsOf(ctx, n.Ngrams, torts)
	if err != nil {
		return m, err
	}
	m.Rarity = rarityIn(texts)

	groups := ir.Torts{Cases: torts}.Groups()
	byCase, facts, whole := make([][]linear.Example, len(cases)), make([]linear.Example, len(cases)), make([]linear.Example, len(cases))
	err = par.For(ctx, len(cases), func(i int) error {
		e, group := examples[i], xxhash.Sum64String(groups[examples[i].ID])
		facts[i] = linear.Example{Row: cases[i].factsRow(), Label: e.tort, Group: group}
		whole[i] = linear.Example{Row: cases[i].wholeRow(), Label: e.tort, Group: group}
		for j, accepted := range e.accepted {
			byCase[i] = append(byCase[i], linear.Example{Row: cases[i].claimRow(j), Label: accepted, Group: group})
		}
		return nil
	})
	if err != nil {
		return m, err
	}
	claims := slices.Concat(byCase...)
	var models, heldOut [3][]float32
	for i, examples := range [][]linear.Example{claims, facts, whole} {
		if models[i], heldOut[i], err = linear.Fit(ctx, examples, n.Seed); err != nil {
			return m, err
		}
	}
	m.Claim, m.Facts, m.Whole = models[0], models[1], models[2]

	logits, rest := make([]caseLogits, len(cases)), heldOut[0]
	for i, c := range cases {
		logits[i], rest = caseLogits{rest[:len(c.claims)], heldOut[1][i], heldOut[2][i]}, rest[len(c.claims):]
	}
	claimRows, verdictRows := make([][][]float32, len(cases)), make([][]float32, len(cases))
	err = par.For(ctx, len(cases), func(i int) error {
		claimRows[i], verdictRows[i] = cases[i].features(m.Rarity, logits[i])
		return nil
	})
	if err != nil {
		return m, err
	}
	if m.ClaimTrees, err = n.boost(ctx, slices.Concat(claimRows...), claims); err != nil {
		return m, err
	}
	m.VerdictTrees, err = n.boost(ctx, verdictRows, whole)
	return m, err
}
