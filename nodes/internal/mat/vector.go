package mat

import "math"

// Dot returns x·y, where y is at least as long as x.
func Dot(x, y []float32) float32 { return active().dot(x, y[:len(x)]) }

// Axpy adds a·x to y, which is at least as long as x.
func Axpy(a float32, x, y []float32) { active().axpy(a, x, y[:len(x)]) }

// Gate sets x[i] to 0 wherever by[i] is not above 0. Gate(x, x) is ReLU.
func Gate(x, by []float32) { active().gate(x, by[:len(x)]) }

// Normalize scales x to length 1, unless it is all zeros.
func Normalize(x []float32) {
	if norm := float32(math.Sqrt(float64(Dot(x, x)))); norm > 0 {
		for i := range x {
			x[i] /= norm
		}
	}
}
