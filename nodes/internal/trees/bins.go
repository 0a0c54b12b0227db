package trees

import (
	"context"
	"math"
	"slices"

	"colieeflow/nodes/internal/mat"
	"colieeflow/nodes/internal/par"
)

const (
	bins = 64
	// stripColumns is how many columns share a word, and so one pass over the rows.
	stripColumns = 8
	// sampleRows bounds the rows from which bin edges are taken.
	sampleRows = 1 << 15
)

// A strip is some neighbouring columns, with each value replaced by its bin.
type strip struct {
	rows []uint64 // a byte for each column
	// edges holds each bin's upper limit. It is +Inf from the last bin on.
	edges [stripColumns][bins]float32
	// cuts counts each column's finite edges.
	cuts [stripColumns]int
}

// binned returns the given rows of x as strips.
func binned(ctx context.Context, x mat.Matrix, rows []int32) ([]strip, error) {
	strips := make([]strip, (x.Cols+stripColumns-1)/stripColumns)
	return strips, par.For(ctx, len(strips), func(i int) error {
		s, from, to := &strips[i], i*stripColumns, min(x.Cols, (i+1)*stripColumns)
		sample := make([]float32, min(len(rows), sampleRows))
		for j := range to - from {
			for k := range sample {
				sample[k] = x.At(int(rows[k*len(rows)/len(sample)]), from+j)
			}
			slices.Sort(sample)
			s.cuts[j] = findEdges(&s.edges[j], sample)
		}
		s.rows = make([]uint64, len(rows))
		for k, row := range rows {
			for j, v := range x.Row(int(row))[from:to] {
				bin := 0
				for step := bins / 2; step > 0; step /= 2 {
					bin += step * one(v > s.edges[j][bin+step-1])
				}
				s.rows[k] |= uint64(bin) << (8 * j)
			}
		}
		return nil
	})
}

// findEdges fills edges from a sorted sample, and returns how many are finite.
// Bins are narrowest at both ends, because a ranking is decided among the few
// rows with extreme values.
func findEdges(edges *[bins]float32, sample []float32) int {
	distinct := slices.Compact(slices.Clone(sample))
	lows := distinct
	if len(distinct) > bins {
		lows = nil
		for i := 1; i < bins; i++ {
			quantile := (1 - math.Cos(math.Pi*float64(i)/bins)) / 2
			lows = append(lows, sample[int(quantile*float64(len(sample)))])
		}
	}
	n := 0
	for _, low := range slices.Compact(lows) {
		if i, _ := slices.BinarySearch(distinct, low); i+1 < len(distinct) {
			if edges[n] = low/2 + distinct[i+1]/2; edges[n] == distinct[i+1] {
				edges[n] = low
			}
			n++
		}
	}
	for i := n; i < bins; i++ {
		edges[i] = float32(math.Inf(1))
	}
	return n
}

// A pair holds the loss's first derivative in its high half and the second in
// its low half, as integers. One addition sums both, and the order of additions
// cannot change the sum.
type pair int64

func (p pair) first() float64  { return float64(p >> 32) }
func (p pair) second() float64 { return float64(uint32(p)) }

// A histogram sums the pairs in each bin of a strip.
type histogram [stripColumns][bins]pair

// A member is a row of the strips, with its derivatives.
type member struct {
	pair pair
	row  int32
}

// batch is how many members' bins are fetched before any is used. A loop that only
// fetches lets the cache misses overlap.
const batch = 256

// fetch returns the bins of at most batch members, in buffer.
func (s *strip) fetch(buffer *[batch]uint64, members []member) []uint64 {
	rows, words := s.rows, buffer[:len(members)]
	for i := range words {
		words[i] = rows[members[i].row]
	}
	return words
}

func (h *histogram) fill(s *strip, members []member) {
	*h = histogram{}
	var buffer [batch]uint64
	for some := range slices.Chunk(members, batch) {
		for i, w := range s.fetch(&buffer, some) {
			p := some[i].pair
			h[0][w%bins] += p
			h[1][w>>8%bins] += p
			h[2][w>>16%bins] += p
			h[3][w>>24%bins] += p
			h[4][w>>32%bins] += p
			h[5][w>>40%bins] += p
			h[6][w>>48%bins] += p
			h[7][w>>56%bins] += p
		}
	}
}

func (h *histogram) subtract(other *histogram) {
	for j := range h {
		for b := range h[j] {
			h[j][b] -= other[j][b]
		}
	}
}
