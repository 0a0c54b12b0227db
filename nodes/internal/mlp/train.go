package mlp

import (
	"context"
	"math"
	"math/rand/v2"
	"slices"

	"colieeflow/nodes/internal/loss"
	"colieeflow/nodes/internal/mat"
)

// Options sets the shape of a network and how Adam trains it.
type Options struct {
	Hidden []int
	// Batch is the rows in a step. The listwise loss takes whole groups.
	Batch int
	// Rate is the learning rate, and Decay is AdamW's weight decay.
	Rate, Decay float64
	Seed        int
}

// A Trainer improves a network one epoch at a time, on one core: a step is too
// short to share out.
type Trainer struct {
	problem loss.Problem
	options Options
	rng     *rand.Rand
	units   []loss.Span // what is shuffled: groups, or runs of rows

	net            Net
	grads          []float32
	adam           mat.Adam
	layers, slopes []layer

	// One batch.
	x               mat.Matrix
	outs, deltas    []mat.Matrix
	y, base, unused []float32
	ones            []float32
	sources         [][]float32
}

// Fit trains a network for so many epochs. Its output corrects the problem's Base.
func Fit(ctx context.Context, p loss.Problem, o Options, epochs int) (Net, error) {
	t := NewTrainer(p, o)
	for range epochs {
		if err := t.Round(ctx); err != nil {
			return Net{}, err
		}
	}
	return t.Net(), nil
}

// NewTrainer starts from Glorot's random weights.
func NewTrainer(p loss.Problem, o Options) *Trainer {
	t := &Trainer{problem: p.Filled(), options: o, rng: rand.New(rand.NewPCG(uint64(o.Seed), 0))}
	longest := 1
	if p.Loss == loss.Listwise {
		t.units = slices.Clone(t.problem.Groups)
		for _, g := range t.units {
			longest = max(longest, g.To-g.From)
		}
	} else {
		// Fetching scattered rows of a large table takes longer than learning from them.
		// So its rows move in short runs, of which a batch still has over a hundred.
		if p.X.Rows > 1<<16 {
			longest = max(1, o.Batch/128)
		}
		for _, g := range t.problem.Groups {
			for from := g.From; from < g.To; from += longest {
				t.units = append(t.units, loss.Span{From: from, To: min(from+longest, g.To)})
			}
		}
	}

	widths, size := slices.Concat([]int{p.X.Cols}, o.Hidden, []int{1}), 0
	for i, out := range widths[1:] {
		size += (widths[i] + 1) * out
	}
	t.net, t.grads = Net{widths, make([]float32, size)}, make([]float32, size)
	t.layers, t.slopes = layers(widths, t.net.Params), layers(widths, t.grads)
	for i, l := range t.layers {
		limit := math.Sqrt(6 / float64(l.weights.Rows+l.weights.Cols))
		if i == len(o.Hidden) {
			// A small table cannot train away a noisy start. At 0, though, the output's
			// weights all take one sign, and a large table is fitted worse.
			limit /= 8
		}
		for i := range l.weights.Data {
			l.weights.Data[i] = float32(limit * (2*t.rng.Float64() - 1))
		}
	}

	rows := min(o.Batch+longest-1, p.X.Rows)
	t.x, t.outs, t.deltas = mat.New(rows, p.X.Cols), buffers(widths, rows), buffers(widths, rows)
	t.y, t.base, t.unused = make([]float32, rows), make([]float32, rows), make([]float32, rows)
	t.ones, t.sources = slices.Repeat([]float32{1}, rows), make([][]float32, rows)
	return t
}

// Net returns a copy of the network as it stands.
func (t *Trainer) Net() Net { return Net{t.net.Widths, slices.Clone(t.net.Params)} }

// Round trains for one epoch.
func (t *Trainer) Round(ctx context.Context) error {
	t.rng.Shuffle(len(t.units), func(i, j int) { t.units[i], t.units[j] = t.units[j], t.units[i] })
	for rest := t.units; len(rest) > 0 && ctx.Err() == nil; {
		n, rows := 0, 0
		for ; n < len(rest) && rows < t.options.Batch; n++ {
			rows += rest[n].To - rest[n].From
		}
		t.gradient(rest[:n], rows)
		t.adam.Step(t.net.Params, t.grads, t.options.Rate, t.options.Decay)
		rest = rest[n:]
	}
	return ctx.Err()
}

// gradient sets grads to the slope of the batch's loss, averaged over its rows.
func (t *Trainer) gradient(batch []loss.Span, rows int) {
	p, x := t.problem, t.x.Slice(0, rows)
	at := 0
	for _, g := range batch {
		for i := g.From; i < g.To; i, at = i+1, at+1 {
			t.y[at], t.base[at], t.sources[at] = p.Y[i], p.Base[i], p.X.Row(i)
			// Touching each cache line in a loop this short lets the misses overlap.
			for j := 0; j < p.X.Cols; j += 16 {
				t.unused[at] = t.sources[at][j]
			}
		}
	}
	if len(t.layers) == 1 {
		t.linearGradient(batch, rows)
		return
	}
	for i, row := range t.sources[:rows] {
		copy(x.Row(i), row)
	}
	delta := t.derive(batch, forward(t.layers, x, t.outs))
	for i, slope := range slices.Backward(t.slopes) {
		mat.Mul(mat.Of(1, delta.Cols, slope.biases), mat.Of(1, rows, t.ones), delta)
		if i == 0 {
			mat.Mul(slope.weights, x.T(), delta)
			break
		}
		in, below := t.outs[i-1].Slice(0, rows), t.deltas[i-1].Slice(0, rows)
		mat.Mul(slope.weights, in.T(), delta)
		mat.Mul(below, delta, t.layers[i].weights.T())
		mat.Gate(below.Data, in.Data)
		delta = below
	}
}

// linearGradient uses the rows where they lie. With no hidden layer, a matrix product
// would have one column, and waste most of each tile.
func (t *Trainer) linearGradient(batch []loss.Span, rows int) {
	scores, l, slope := t.outs[0].Data[:rows], t.layers[0], t.slopes[0]
	for i, row := range t.sources[:rows] {
		scores[i] = mat.Dot(row, l.weights.Data) + l.biases[0]
	}
	clear(t.grads)
	for i, delta := range t.derive(batch, scores).Data {
		mat.Axpy(delta, t.sources[i], slope.weights.Data)
		slope.biases[0] += delta
	}
}

// derive returns the slope of the batch's mean loss by each of the network's outputs.
func (t *Trainer) derive(batch []loss.Span, scores []float32) mat.Matrix {
	rows, kind := len(scores), t.problem.Loss
	mat.Axpy(1, t.base[:rows], scores)
	delta := t.deltas[len(t.deltas)-1].Slice(0, rows)
	if kind != loss.Listwise {
		batch = []loss.Span{{To: rows}}
	}
	at := 0
	for _, g := range batch {
		end := at + g.To - g.From
		kind.Derive(scores[at:end], t.y[at:end], delta.Data[at:end], t.unused[at:end])
		at = end
	}
	for i := range delta.Data {
		delta.Data[i] /= float32(rows)
	}
	return delta
}
