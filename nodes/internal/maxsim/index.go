package maxsim

import (
	"context"
	"math"
	"sync"
	"sync/atomic"

	"colieeflow/nodes/internal/mat"
	"colieeflow/nodes/internal/par"
	"colieeflow/nodes/ir"
)

// Embeddings bunch around their mean, so the screen quantises what is left after
// a centre is taken off. For a query vector q = cq + q′ and a document's d = cd + d′,
//
//	q·d = q′·d′ + cq·d′ + q·cd
//
// and the last two terms each belong to one vector. If quantising q′ and d′ gives
// q̂ and d̂ and leaves the errors eq and ed, then q′·d′ − q̂·d̂ = eq·d′ + q̂·ed. By
// Cauchy-Schwarz, the screen is off by at most
//
//	|eq| |d′| + (|q′| + |eq|) |ed|
//
// in exact arithmetic. In float32, with u = 2^-24, mat.Dot is off by at most
// (dim/32 + 37) u times its operands' norms. The score and the bound rest on three
// dot products, four norms and a few dozen single roundings. As |eq| ≤ |q′| and
// |ed| ≤ |d′|, all of that comes to less than
//
//	(dim/2 + 1024) u (|q′| + |cq|) (|d′| + |cd|)
//
// which is the slack that the bound also allows.
//
// A document's vector is near when its estimate is within (1 + margin) bounds of the
// best one's. The others' products are then more than margin bounds under that best
// estimate. So a near vector whose true product is no lower is the best match. It
// nearly always is no lower, because real errors are about 1/√(2·dim) of the bound;
// where not, all the products are computed.

// A code describes one quantised vector.
type code struct {
	scale      float32
	norm, loss float32 // |x′| and |ex|
	size       float32 // |x′| + |cx|
}

// An encoder quantises the vectors of one side.
type encoder struct {
	precision  mat.Precision
	centre     []float32
	centreNorm float32
	rest       []float32
	bytes      []byte
}

func norm(x []float32) float32 { return float32(math.Sqrt(float64(mat.Dot(x, x)))) }

func newEncoder(p mat.Precision, centre []float32) *encoder {
	return &encoder{p, centre, norm(centre), make([]float32, mat.Padded(len(centre))), make([]byte, p.Size(len(centre)))}
}

// centred returns x′, which lasts until the next call of encode.
func (e *encoder) centred(x []float32) []float32 {
	copy(e.rest, x)
	mat.Axpy(-1, e.centre, e.rest)
	return e.rest
}

// encode quantises the latest centred vector into bytes.
func (e *encoder) encode() code {
	// Squares of tiny values vanish from a norm; the floor makes the slack cover them.
	const floor = 1e-9
	c := code{norm: norm(e.rest)}
	c.scale, c.size = e.precision.Quantize(e.bytes, e.rest), c.norm+e.centreNorm+floor
	c.loss = norm(e.rest)
	return c
}

// centre returns the mean of some of the vectors. Any point would be correct.
func centre(v ir.Vectors) []float32 {
	rows := len(v.Data) / v.Dim
	n, sum := min(rows, 1024), make([]float32, v.Dim)
	for i := range n {
		mat.Axpy(1/float32(n), v.Data[i*rows/n*v.Dim:][:v.Dim], sum)
	}
	return sum
}

// An index is the quantised documents, in the order in which they are screened.
type index struct {
	precision              mat.Precision
	queryCentre, docCentre []float32
	order                  []int // the documents
	starts                 []int // the rows of order[i] are starts[i] to starts[i+1]
	rows                   mat.IntRows
	scalings               []mat.Scaling
	// A query vector's product with any vector of order[i] is off by at most
	// |eq|·norms[i] + (|q′| + |eq|)·losses[i], plus slack times the query's size.
	norms, losses []float32
	slack         float32
	margin        float64
}

// tame reports whether a vector is finite and too short to overflow anything.
func tame(x []float32) bool { return mat.Dot(x, x) < 1e24 }

// newIndex returns nil if some vector is not tame.
func newIndex(ctx context.Context, s *search, p mat.Precision) (*index, error) {
	dim := s.docs.Dim
	x := &index{precision: p, queryCentre: centre(s.queries), docCentre: centre(s.docs), order: inOrder(s.byDoc), starts: []int{0}}
	x.margin = min(1, 3/math.Sqrt(float64(2*dim)))
	if !tame(s.queries.Data) || !tame(x.docCentre) {
		return nil, nil
	}
	for i, d := range x.order {
		x.starts = append(x.starts, x.starts[i]+chunks(s.docs, d))
	}
	n, rows := len(x.order), x.starts[len(x.order)]
	x.rows, x.scalings = p.NewRows(rows, dim), make([]mat.Scaling, rows)
	x.norms, x.losses = make([]float32, n), make([]float32, n)
	sizes := make([]float32, n)
	err := par.With(ctx, n, func() *encoder { return newEncoder(p, x.docCentre) }, func(e *encoder, i int) error {
		vectors := mat.Of(chunks(s.docs, x.order[i]), dim, s.docs.Rows(x.order[i]))
		for r := range vectors.Rows {
			shift := mat.Dot(x.queryCentre, e.centred(vectors.Row(r)))
			c := e.encode()
			x.rows.Set(x.starts[i]+r, e.bytes)
			x.scalings[x.starts[i]+r] = mat.Scaling{Scale: c.scale, Shift: shift}
			x.norms[i], x.losses[i], sizes[i] = max(x.norms[i], c.norm), max(x.losses[i], c.loss), max(sizes[i], c.size)
		}
		return nil
	})
	for _, size := range sizes {
		x.slack = max(x.slack, float32(dim/2+1024)*0x1p-24*size)
	}
	if !tame(sizes) {
		return nil, err
	}
	return x, err
}

// A screener holds a search's indexes. Where scores lie closer together than bytes
// can tell apart, as those of random vectors do, it changes to words. Either gives
// the same result, so it does not matter when a worker hears of the change.
type screener struct {
	// words is nil when there is nothing to change to.
	words    func() (*index, error)
	first    *index
	tooClose atomic.Bool
}

// newScreener returns nil if the vectors cannot be screened.
func newScreener(ctx context.Context, s *search) (*screener, error) {
	x, err := newIndex(ctx, s, mat.Bytes)
	if x == nil || err != nil {
		return nil, err
	}
	return &screener{first: x, words: sync.OnceValues(func() (*index, error) { return newIndex(ctx, s, mat.Words) })}, nil
}
