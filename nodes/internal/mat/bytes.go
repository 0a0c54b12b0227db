package mat

import (
	"encoding/binary"
	"math"
	"unsafe"
)

// The byte kernels multiply quantised vectors exactly, three or more times as
// fast as floats. AVX2 sets their limits. It multiplies an unsigned byte by a
// signed one, adds two such products and saturates at 16 bits; so values are
// within ±limit, and one side is stored with limit added. It then stays in 16
// bits for a whole segment, in which it keeps two sums of 32 products; so the 32
// values in each of these sums have a norm of at most 181, the root of 2^15.
const (
	// Lanes is the number of vectors in a Panel.
	Lanes = 32

	limit    = 90
	segment  = 64
	halfNorm = 181 - 3 // rounding 32 values adds under 3
	byteRows = 6       // the rows of a tile

	// A panel is two halves of 16 lanes. A half starts with each lane's int32
	// correction for the limit added to the other side. Each segment follows: the
	// same correction for each of a lane's two int16 sums, and then 16 steps that
	// hold 4 values of each lane.
	stepBytes    = 64
	segmentBytes = 17 * stepBytes
)

// FastBytes reports whether ByteMul is faster than Dot on this CPU.
func FastBytes() bool { return active().fastBytes }

// Padded returns the length of a quantised vector of dim values.
func Padded(dim int) int { return (dim + segment - 1) / segment * segment }

// Quantize sets q so that scale·q is near x, and leaves x − scale·q in x. Both
// have a Padded length, and x is finite.
func Quantize(q []int8, x []float32) (scale float32) {
	var top uint32 // the bits of floats of one sign are in the floats' order
	var norm float32
	for i := 0; i < len(x); i += segment {
		var low, high float32
		for j := i; j < i+segment; j += 4 {
			v := (*[4]float32)(x[j:])
			low, high = low+(v[0]*v[0]+v[1]*v[1]), high+(v[2]*v[2]+v[3]*v[3])
			top = max(top, max(math.Float32bits(v[0])<<1, math.Float32bits(v[1])<<1), max(math.Float32bits(v[2])<<1, math.Float32bits(v[3])<<1))
		}
		norm = max(norm, low, high)
	}
	scale = max(math.Float32frombits(top>>1)/limit, float32(math.Sqrt(float64(norm)))/halfNorm, 1e-18)
	// Adding this rounds to a whole number, which is left in the low bits.
	const rounder = 3 << 22
	inverse, q := 1/scale, q[:len(x)]
	for i, v := range x {
		shifted := v*inverse + rounder
		q[i], x[i] = int8(math.Float32bits(shifted)), v-(shifted-rounder)*scale
	}
	return scale
}

// ByteRows holds quantised vectors as the rows of a ByteMul.
type ByteRows struct {
	data        []uint8
	dim, stride int
}

// NewByteRows makes room for so many vectors.
func NewByteRows(rows, dim int) ByteRows {
	// An odd number of cache lines a row keeps a tile's rows in different cache sets.
	stride := Padded(dim) | 64
	return ByteRows{make([]uint8, (rows+byteRows)*stride), Padded(dim), stride}
}

// Set stores a vector from Quantize.
func (r ByteRows) Set(i int, q []int8) {
	// Eight at a time: the top bits are added apart, so that no carry leaves a byte.
	const ones, tops = 0x0101010101010101, 0x8080808080808080
	row := r.data[i*r.stride:][:len(q)]
	for j := 0; j < len(q); j += 8 {
		v := binary.NativeEndian.Uint64((*[8]byte)(unsafe.Pointer((*[8]int8)(q[j:])))[:])
		binary.NativeEndian.PutUint64(row[j:], (v&^tops+limit*ones)^(v&tops))
	}
}

// A Panel holds quantised vectors as the columns of a ByteMul.
type Panel []uint8

// NewPanel returns a panel of zero vectors.
func NewPanel(dim int) Panel { return make(Panel, 2*halfPanel(Padded(dim)/segment)) }

func halfPanel(segments int) int { return stepBytes + segments*segmentBytes }

// Set stores a vector from Quantize.
func (p Panel) Set(lane int, q []int8) {
	out, total := p[lane/16*len(p)/2+lane%16*4:], 0
	for s := range len(q) / segment {
		at, sums := stepBytes+s*segmentBytes, [2]int{}
		for j, v := range q[s*segment:][:segment] {
			out[at+(1+j/4)*stepBytes+j%4] = uint8(v)
			sums[j%4/2] -= limit * int(v)
		}
		binary.LittleEndian.PutUint16(out[at:], uint16(sums[0]))
		binary.LittleEndian.PutUint16(out[at+2:], uint16(sums[1]))
		total += sums[0] + sums[1]
	}
	binary.LittleEndian.PutUint32(out, uint32(total))
}

// Products holds one row's dot products with a panel's vectors.
type Products = [Lanes]int32

// Spare is how many further elements ByteMul may overwrite in its result.
const Spare = byteRows - 1

// ByteMul sets out[i] to the products of row from+i, for the rows from to to.
func ByteMul(out []Products, r ByteRows, from, to int, p Panel) {
	active().byteMul(out, r, from, to, p)
}

func (ks *kernels) byteMul(out []Products, r ByteRows, from, to int, p Panel) {
	if tiles, segments := (to-from+Spare)/byteRows, r.dim/segment; tiles > 0 {
		rows := r.data[from*r.stride:][:tiles*byteRows*r.stride]
		ks.bytes(tiles, segments, &rows[0], r.stride, &p[:2*halfPanel(segments)][0], &out[:tiles*byteRows][0][0])
	}
}

// A bytesFunc multiplies tiles of byteRows rows by a panel.
type bytesFunc func(tiles, segments int, rows *uint8, stride int, panel *uint8, out *int32)

// byHalves makes a bytesFunc of one that fills 16 lanes.
func byHalves(half bytesFunc) bytesFunc {
	return func(tiles, segments int, rows *uint8, stride int, panel *uint8, out *int32) {
		half(tiles, segments, rows, stride, panel, out)
		second := (*uint8)(unsafe.Add(unsafe.Pointer(panel), halfPanel(segments)))
		half(tiles, segments, rows, stride, second, (*int32)(unsafe.Add(unsafe.Pointer(out), 4*16)))
	}
}

func halfBytesGo(tiles, segments int, rows *uint8, stride int, panel *uint8, out *int32) {
	left, right := unsafe.Slice(rows, tiles*byteRows*stride), unsafe.Slice(panel, halfPanel(segments))
	sums := unsafe.Slice(out, tiles*byteRows*Lanes-16)
	for i := range tiles * byteRows {
		for lane := range 16 {
			var sum int32
			for j, v := range left[i*stride:][:segments*segment] {
				at := stepBytes + j/segment*segmentBytes + (1+j%segment/4)*stepBytes + lane*4 + j%4
				sum += (int32(v) - limit) * int32(int8(right[at]))
			}
			sums[i*Lanes+lane] = sum
		}
	}
}

// A Scaling turns a row's products into scores.
type Scaling struct{ Scale, Shift float32 }

// A Contest finds each lane's best score among some rows, and which rows come
// near it. Row r scores products[r][l]·Scales[l]·rows[r].Scale + rows[r].Shift
// in lane l, and is near when within A[l]·a + B[l]·b + C[l] of the best.
type Contest struct {
	Scales, A, B, C [Lanes]float32
	// Best is the result.
	Best [Lanes]float32
}

// Run sets Best, and bit l of near[r] for each row r that is near in lane l.
// There is at least one row. It overwrites products.
func (c *Contest) Run(near []uint32, products []Products, rows []Scaling, a, b float32) {
	n := len(rows)
	active().contest(n, &near[:n][0], &products[:n][0][0], &rows[0].Scale, &c.Scales[0], a, b)
}

func contestGo(n int, near *uint32, products *int32, rows, contest *float32, a, b float32) {
	c, scalings := (*Contest)(unsafe.Pointer(contest)), unsafe.Slice((*Scaling)(unsafe.Pointer(rows)), n)
	sums, bits := unsafe.Slice(products, n*Lanes), unsafe.Slice(near, n)
	clear(bits)
	for l := range Lanes {
		score := func(r int) float32 {
			return float32(float32(sums[r*Lanes+l])*c.Scales[l]*scalings[r].Scale) + scalings[r].Shift
		}
		c.Best[l] = score(0)
		for r := range n {
			c.Best[l] = max(c.Best[l], score(r))
		}
		for r := range n {
			if score(r) >= c.Best[l]-float32(c.A[l]*a)-float32(c.B[l]*b)-c.C[l] {
				bits[r] |= 1 << l
			}
		}
	}
}
