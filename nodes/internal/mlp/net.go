// Package mlp trains multi-layer perceptrons with ReLU units and one output.
package mlp

import (
	"math"

	"colieeflow/nodes/internal/mat"
)

// A Net is a trained network. It expects columns of about unit spread: see Scaler.
type Net struct {
	// Widths holds the number of inputs, of units in each hidden layer, and 1.
	Widths []int
	// Params holds for each layer its inputs × outputs weights and then its biases.
	Params []float32
}

type layer struct {
	weights mat.Matrix
	biases  []float32
}

// layers views params, or a slice shaped like them, layer by layer.
func layers(widths []int, params []float32) []layer {
	all := make([]layer, len(widths)-1)
	for i := range all {
		in, out := widths[i], widths[i+1]
		all[i] = layer{mat.Of(in, out, params), params[in*out:][:out]}
		params = params[(in+1)*out:]
	}
	return all
}

// buffers returns room for each layer's outputs on so many rows.
func buffers(widths []int, rows int) []mat.Matrix {
	all := make([]mat.Matrix, len(widths)-1)
	for i := range all {
		all[i] = mat.New(rows, widths[i+1])
	}
	return all
}

// forward leaves each layer's outputs in outs, and returns those of the last.
func forward(net []layer, x mat.Matrix, outs []mat.Matrix) []float32 {
	for i, l := range net {
		out := outs[i].Slice(0, x.Rows)
		for n := copy(out.Data, l.biases); n < len(out.Data); n *= 2 {
			copy(out.Data[n:], out.Data[:n])
		}
		mat.MulAdd(out, x, l.weights)
		if i < len(net)-1 {
			mat.Gate(out.Data, out.Data)
		}
		x = out
	}
	return x.Data
}

// Add adds the network's output for each row of x to scores.
func (n Net) Add(scores []float32, x mat.Matrix) {
	const batch = 240
	net, outs := layers(n.Widths, n.Params), buffers(n.Widths, min(batch, x.Rows))
	for i := 0; i < x.Rows; i += batch {
		mat.Axpy(1, forward(net, x.Slice(i, min(i+batch, x.Rows)), outs), scores[i:])
	}
}

// A Scaler brings columns to mean 0 and spread 1.
type Scaler struct {
	Means, Scales []float32
}

// NewScaler measures the columns of x. A constant column is scaled to 0.
func NewScaler(x mat.Matrix) Scaler {
	sums, squares := make([]float64, x.Cols), make([]float64, x.Cols)
	for i := range x.Rows {
		// Counting from the first row keeps a small spread around a large mean exact.
		for j, v := range x.Row(i) {
			d := float64(v) - float64(x.Data[j])
			sums[j], squares[j] = sums[j]+d, squares[j]+d*d
		}
	}
	s, n := Scaler{make([]float32, x.Cols), make([]float32, x.Cols)}, float64(x.Rows)
	for j := range x.Cols {
		mean := sums[j] / n
		s.Means[j] = float32(float64(x.Data[j]) + mean)
		if variance := squares[j]/n - mean*mean; variance > 1e-60 {
			s.Scales[j] = float32(1 / math.Sqrt(variance))
		}
	}
	return s
}

// Apply returns a scaled copy of x. Values far out are drawn in, keeping their
// order, so that one outlier cannot swamp the other columns.
func (s Scaler) Apply(x mat.Matrix) mat.Matrix {
	const far = 3
	out := mat.New(x.Rows, x.Cols)
	for i := range x.Rows {
		row := out.Row(i)
		for j, v := range x.Row(i) {
			z := (float64(v) - float64(s.Means[j])) * float64(s.Scales[j])
			if size := math.Abs(z); size > far {
				z = math.Copysign(far+math.Log1p(size-far), z)
			}
			row[j] = float32(z)
		}
	}
	return out
}
