package cutoff

import (
	"fmt"
	"io"
	"math"

	"gonum.org/v1/gonum/floats"

	"colieeflow/nodes/internal/loss"
	"colieeflow/nodes/ir"
)

// An OddsModel is a logistic curve over the evidence for a document.
type OddsModel struct {
	// Logits says that the scores are probabilities, and are read as log-odds.
	Logits, Counted bool
	Depth           int
	// Centre and Scale standardise the evidence.
	Centre, Scale, Weights evidence
	// Bar is the least probability that is worth returning.
	Bar float64
}

// evidence holds 1, the score, the log of the rank and the log of the count.
type evidence [4]float64

// Show prints the bar and the weights.
func (m OddsModel) Show(w io.Writer) error {
	_, err := fmt.Fprintf(w, "returns documents of probability %.3f or more\nstandardised weights: score %.2f, log rank %.2f, log count %.2f\n",
		m.Bar, m.Weights[1], m.Weights[2], m.Weights[3])
	return err
}

// evidence returns the standardised evidence for the first hits of a list.
func (m OddsModel) evidence(l ir.List, counts *ir.Counts) ([]evidence, error) {
	count := 1.0
	if m.Counted && len(l.Hits) > 0 {
		n, err := predicted(*counts, l.Query)
		if err != nil {
			return nil, err
		}
		count = max(n, 0.5)
	}
	rows := make([]evidence, min(m.Depth, len(l.Hits)))
	for i := range rows {
		score := l.Hits[i].Score
		if m.Logits {
			p := min(max(score, 1e-6), 1-1e-6)
			score = math.Log(p / (1 - p))
		}
		rows[i] = evidence{1, score, math.Log(float64(i + 1)), math.Log(count)}
		m.standardise(&rows[i])
	}
	return rows, nil
}

func (m OddsModel) standardise(e *evidence) {
	floats.Sub(e[:], m.Centre[:])
	floats.Mul(e[:], m.Scale[:])
}

func (m OddsModel) probability(e evidence) float64 {
	return loss.Sigmoid(floats.Dot(m.Weights[:], e[:]))
}
