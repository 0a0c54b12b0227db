package argue

import (
	"cmp"
	"context"
	"fmt"
	"io"

	"github.com/cespare/xxhash/v2"

	"colieeflow/nodes/internal/linear"
	"colieeflow/nodes/internal/par"
	"colieeflow/nodes/internal/trees"
	"colieeflow/nodes/ir"
)

// FitNgramAttacks learns which arguments conflict, with no pre-trained model: a
// logistic regression over the character n-grams that two arguments do and do
// not share, corrected by boosted trees that see their overlap and lengths. The
// order of the two makes no difference.
type FitNgramAttacks struct {
	Pairs ir.Pairs `in:"pairs"`

	NgramSettings
}

// An AttackModel is what argue.fit_ngram_attacks learned.
type AttackModel struct {
	Ngrams       []int
	Trees        trees.Forest
	Rarity, Pair []float32 `cbor:"-"`
}

// Bulk implements engine.Bulky.
func (m *AttackModel) Bulk() []any { return []any{&m.Rarity, &m.Pair} }

// Show implements engine.Shower.
func (m AttackModel) Show(w io.Writer) error {
	_, err := fmt.Fprintf(w, "character n-grams %v, %d trees\n", m.Ngrams, len(m.Trees))
	return err
}

// Run implements engine.Node.
func (n FitNgramAttacks) Run(ctx context.Context) (AttackModel, error) {
	m := AttackModel{Ngrams: n.Ngrams}
	if err := checkClasses(n.Pairs); err != nil {
		return m, err
	}
	texts, pairs := n.Pairs.Texts()
	sets, err := gramsOf(ctx, n.Ngrams, texts)
	if err != nil {
		return m, err
	}
	m.Rarity = rarityIn(sets)
	examples, rows := make([]linear.Example, len(pairs)), make([][]float32, len(pairs))
	err = par.For(ctx, len(pairs), func(i int) error {
		p, a, b := n.Pairs.Items[i], sets[pairs[i][0]], sets[pairs[i][1]]
		examples[i] = linear.Example{Row: pairRow(a, b), Label: p.Conflict, Group: xxhash.Sum64String(cmp.Or(p.Source, p.A))}
		rows[i] = m.features(0, a, b)
		return nil
	})
	if err != nil {
		return m, err
	}
	var heldOut []float32
	if m.Pair, heldOut, err = linear.Fit(ctx, examples, n.Seed); err != nil {
		return m, err
	}
	for i, logit := range heldOut {
		rows[i][0] = logit
	}
	m.Trees, err = n.boost(ctx, rows, examples)
	return m, err
}

func pairRow(a, b grams) linear.Row {
	row := make(linear.Row, 0, len(a)+len(b))
	for gram, shared := range merge(a, b) {
		row = append(row, as(shared, gram))
	}
	return row
}

func (m AttackModel) features(logit float32, a, b grams) []float32 {
	return []float32{logit, rarity(m.Rarity).overlap(a, b), float32(min(len(a), len(b))), float32(max(len(a), len(b)))}
}
