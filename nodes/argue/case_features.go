package argue

import (
	"context"
	"slices"
	"strings"

	"colieeflow/nodes/internal/linear"
	"colieeflow/nodes/ir"
)

// caseGrams is a case as n-grams.
type caseGrams struct {
	facts  grams
	claims []grams
	// plaintiff is how many of the claims are the plaintiff's.
	plaintiff int
}

// caseGramsOf also returns the n-grams of all the texts, in one list.
func caseGramsOf(ctx context.Context, lengths []int, cases []ir.Tort) ([]caseGrams, []grams, error) {
	var texts []string
	for _, c := range cases {
		texts = append(texts, strings.Join(c.Facts, "\n"))
		for _, claim := range c.Claims {
			texts = append(texts, claim.Text)
		}
	}
	all, err := gramsOf(ctx, lengths, texts)
	out, rest := make([]caseGrams, len(cases)), all
	for i, c := range cases {
		plaintiff, _ := c.Sides()
		out[i], rest = caseGrams{rest[0], rest[1 : 1+len(c.Claims)], len(plaintiff)}, rest[1+len(c.Claims):]
	}
	return out, all, err
}

// party is 0 for a claim of the plaintiff, and 1 for one of the defendant.
func (c caseGrams) party(claim int) int { return int(indicator(claim >= c.plaintiff)) }

func (c caseGrams) claimRow(claim int) linear.Row {
	return c.claims[claim].appendAs(nil, c.party(claim))
}

func (c caseGrams) factsRow() linear.Row { return linear.Row(c.facts) }

// wholeRow holds the n-grams of the facts and of each party.
func (c caseGrams) wholeRow() linear.Row {
	row := c.facts.appendAs(nil, 2)
	for i, claim := range c.claims {
		row = claim.appendAs(row, c.party(i))
	}
	var set gramSet
	for _, gram := range row {
		set.add(gram)
	}
	return linear.Row(set.drain(grams(row[:0])))
}

// caseLogits holds the n-gram models' log-odds: of each claim's acceptance, and
// of a tort given the facts alone and given the whole case.
type caseLogits struct {
	claims       []float32
	facts, whole float32
}

// A rival is the other party's claim that is most like a claim.
type rival struct{ logit, overlap float32 }

func (c caseGrams) rivals(r rarity, logits []float32) []rival {
	rivals := make([]rival, len(c.claims))
	for p := range c.plaintiff {
		for d := c.plaintiff; d < len(c.claims); d++ {
			overlap := r.overlap(c.claims[p], c.claims[d])
			if overlap > rivals[p].overlap {
				rivals[p] = rival{logits[d], overlap}
			}
			if overlap > rivals[d].overlap {
				rivals[d] = rival{logits[p], overlap}
			}
		}
	}
	return rivals
}

// features returns the trees' row for each claim, and their row for the verdict.
func (c caseGrams) features(r rarity, logits caseLogits) (claims [][]float32, verdict []float32) {
	parties := [2][]float32{logits.claims[:c.plaintiff], logits.claims[c.plaintiff:]}
	summaries := [2][]float32{summary(parties[0]), summary(parties[1])}
	var expected, ahead [2]float32
	for i, rival := range c.rivals(r, logits.claims) {
		own, party := logits.claims[i], c.party(i)
		towards := float32(1 - 2*party)
		claims = append(claims, slices.Concat([]float32{
			own, float32(party), float32(i - party*c.plaintiff), float32(len(c.claims[i])),
			rival.logit, rival.overlap, own - rival.logit, towards * logits.facts, towards * logits.whole,
		}, summaries[party], summaries[1-party]))
		expected[party] += linear.Sigmoid(own)
		ahead[party] += indicator(own > rival.logit)
	}
	return claims, slices.Concat([]float32{
		logits.whole, logits.facts, expected[0] - expected[1], ahead[0] - ahead[1], summaries[0][0] - summaries[1][0],
	}, summaries[0], summaries[1])
}

// summary returns the mean, least, greatest and number of a party's log-odds.
func summary(logits []float32) []float32 {
	if len(logits) == 0 {
		return make([]float32, 4)
	}
	var sum float32
	for _, x := range logits {
		sum += x
	}
	n := float32(len(logits))
	return []float32{sum / n, slices.Min(logits), slices.Max(logits), n}
}
