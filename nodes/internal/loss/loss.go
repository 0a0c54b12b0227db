// Package loss states the learning problems that the MLP and the trees solve.
package loss

import (
	"math"

	"colieeflow/nodes/internal/mat"
)

// A Kind is a loss function of a model's raw scores.
type Kind string

const (
	// BCE is binary cross-entropy: targets are 0 or 1, and scores are log-odds.
	BCE Kind = "bce"
	// Listwise is the cross-entropy of a softmax over each group's scores.
	Listwise Kind = "listwise"
	// Squared is half the squared error.
	Squared Kind = "squared"
)

// A Span is the rows From to To.
type Span struct{ From, To int }

// A Problem is a table of finite numbers with a target for each row.
type Problem struct {
	Loss Kind
	X    mat.Matrix
	Y    []float32
	// Base holds the scores that a model learns to correct. Without it they are 0.
	Base []float32
	// Groups lists the rows to learn from, in spans that belong together, such as
	// one query's candidates. Without it, each row is a group.
	Groups []Span
}

// Filled returns the problem with Base and Groups set.
func (p Problem) Filled() Problem {
	if p.Base == nil {
		p.Base = make([]float32, p.X.Rows)
	}
	if p.Groups == nil {
		p.Groups = make([]Span, p.X.Rows)
		for i := range p.Groups {
			p.Groups[i] = Span{i, i + 1}
		}
	}
	return p
}

// Rows lists the rows of the groups.
func Rows(groups []Span) []int32 {
	var rows []int32
	for _, g := range groups {
		for i := g.From; i < g.To; i++ {
			rows = append(rows, int32(i))
		}
	}
	return rows
}

// Sigmoid turns log-odds into a probability.
func Sigmoid(x float64) float64 { return 1 / (1 + math.Exp(-x)) }

// LogSumExp returns the logarithm of a softmax's denominator.
func LogSumExp(scores []float32) float64 {
	top, sum := math.Inf(-1), 0.0
	for _, s := range scores {
		top = max(top, float64(s))
	}
	for _, s := range scores {
		sum += math.Exp(float64(s) - top)
	}
	return top + math.Log(sum)
}

// Sum returns the loss of the rows, which for Listwise are one group.
func (k Kind) Sum(scores, y []float32) float64 {
	var sum, norm float64
	if k == Listwise {
		norm = LogSumExp(scores)
	}
	product := 1.0 // of terms whose logarithms are yet to be added, since one is cheaper than many
	for i := range scores {
		switch s, y := float64(scores[i]), float64(y[i]); k {
		case BCE:
			sum += max(s, 0) - y*s
			if product *= 1 + math.Exp(-math.Abs(s)); product > 1e300 {
				sum, product = sum+math.Log(product), 1
			}
		case Listwise:
			sum += y * (norm - s)
		default:
			sum += (s - y) * (s - y) / 2
		}
	}
	return sum + math.Log(product)
}

// Derive fills in the first and second derivatives of Sum by each score.
func (k Kind) Derive(scores, y, first, second []float32) {
	switch k {
	case BCE:
		for i, s := range scores {
			p := Sigmoid(float64(s))
			first[i], second[i] = float32(p)-y[i], float32(p*(1-p))
		}
	case Listwise:
		norm, total := LogSumExp(scores), 0.0
		for _, y := range y {
			total += float64(y)
		}
		for i, s := range scores {
			p := math.Exp(float64(s) - norm)
			first[i], second[i] = float32(total*p)-y[i], float32(total*p*(1-p))
		}
	default:
		for i, s := range scores {
			first[i], second[i] = s-y[i], 1
		}
	}
}
