package mat

import (
	"encoding/binary"
	"math"
	"unsafe"
)

// A Precision is the number of bytes in a quantised value. Quantised vectors are
// multiplied exactly, and faster than floats.
type Precision int

// The precisions.
const (
	Bytes Precision = 1
	Words Precision = 2
)

// A span is what a kernel allows of Bytes. Values are within ±limit, and as x86
// multiplies an unsigned byte by a signed one, rows are stored with limit added.
// The 32 values in each half of a segment have a norm of at most halfNorm.
type span struct {
	limit    int
	halfNorm float32
}

var (
	// AVX2 adds two products and saturates at 16 bits, which sets the limit. It then
	// stays in 16 bits for a whole segment, in two sums of 32 products. 181 is the
	// root of 2^15, and rounding 32 values adds under 3.
	shortSpan = span{90, 181 - 3}
	// VNNI adds in 32 bits.
	fullSpan = span{127, math.MaxFloat32}
)

const (
	// Lanes is the number of vectors in a Panel.
	Lanes = 32
	// MaxDim is the most dimensions at which a product of Bytes fits in 32 bits.
	MaxDim = 1 << 17

	segment  = 64    // in bytes
	wordNorm = 32000 // keeps a value within 16 bits, and a product within 32
	tileRows = 6

	// A panel is two halves of 16 lanes. A half starts with each lane's int32
	// correction for the limit added to the other side. Each segment follows: the
	// same correction for each of a lane's two int16 sums, and then 16 steps that
	// hold 4 bytes of each lane. For Words, the corrections are 0.
	stepBytes    = 64
	segmentBytes = 17 * stepBytes
)

// FastIntegers reports whether IntMul is faster than Dot on this CPU.
func FastIntegers() bool { return active().fastIntegers }

// Padded returns the number of values in a quantised vector of dim dimensions.
func Padded(dim int) int { return (dim + segment - 1) / segment * segment }

// Size returns the number of bytes in a quantised vector of dim dimensions.
func (p Precision) Size(dim int) int { return int(p) * Padded(dim) }

// IntRows holds quantised vectors as the rows of an IntMul.
type IntRows struct {
	precision    Precision
	data         []byte
	size, stride int
	limit        int
}

// NewRows makes room for so many vectors.
func (p Precision) NewRows(rows, dim int) IntRows { return active().newRows(p, rows, dim) }

func (s span) newRows(p Precision, rows, dim int) IntRows {
	// An odd number of cache lines a row keeps a tile's rows in different cache sets.
	stride := p.Size(dim) | 64
	return IntRows{p, make([]byte, (rows+tileRows)*stride), p.Size(dim), stride, s.limit}
}

// Set stores a vector from Quantize.
func (r IntRows) Set(i int, q []byte) {
	row := r.data[i*r.stride:][:r.size]
	if r.precision == Words {
		copy(row, q)
		return
	}
	// Eight at a time: the top bits are added apart, so that no carry leaves a byte.
	const ones, tops = 0x0101010101010101, 0x8080808080808080
	for j := 0; j < len(row); j += 8 {
		v := binary.NativeEndian.Uint64(q[j:])
		binary.NativeEndian.PutUint64(row[j:], (v&^tops+uint64(r.limit)*ones)^(v&tops))
	}
}

// A Panel holds quantised vectors as the columns of an IntMul.
type Panel struct {
	precision Precision
	data      []byte
	limit     int
}

// NewPanel returns a panel of zero vectors.
func (p Precision) NewPanel(dim int) Panel { return active().newPanel(p, dim) }

func (s span) newPanel(p Precision, dim int) Panel {
	return Panel{p, make([]byte, 2*halfPanel(p.Size(dim)/segment)), s.limit}
}

func halfPanel(segments int) int { return stepBytes + segments*segmentBytes }

// inLane returns where a vector's j-th byte lies, from the start of its lane.
func inLane(j int) int { return halfPanel(j/segment) + (1+j%segment/4)*stepBytes + j%4 }

// Set stores a vector from Quantize.
func (p Panel) Set(lane int, q []byte) {
	out, total := p.data[lane/16*len(p.data)/2+lane%16*4:], 0
	for j := 0; j < len(q); j += 4 {
		*(*[4]byte)(out[inLane(j):]) = [4]byte(q[j:])
	}
	for s := 0; s < len(q)/segment && p.precision == Bytes; s++ {
		var sums [2]int
		for j, v := range q[s*segment:][:segment] {
			sums[j%4/2] -= p.limit * int(int8(v))
		}
		binary.LittleEndian.PutUint16(out[halfPanel(s):], uint16(sums[0]))
		binary.LittleEndian.PutUint16(out[halfPanel(s)+2:], uint16(sums[1]))
		total += sums[0] + sums[1]
	}
	binary.LittleEndian.PutUint32(out, uint32(total))
}

// Products holds one row's dot products with a panel's vectors.
type Products = [Lanes]float32

// Spare is how many further elements IntMul may overwrite in its result.
const Spare = tileRows - 1

// IntMul sets out[i] to the products of row from+i, for the rows from to to.
func IntMul(out []Products, r IntRows, from, to int, p Panel) { active().intMul(out, r, from, to, p) }

func (ks *kernels) intMul(out []Products, r IntRows, from, to int, p Panel) {
	kernel := ks.bytes
	if r.precision == Words {
		kernel = ks.words
	}
	if tiles, segments := (to-from+Spare)/tileRows, r.size/segment; tiles > 0 {
		rows := r.data[from*r.stride:][:tiles*tileRows*r.stride]
		kernel(tiles, segments, &rows[0], r.stride, &p.data[:2*halfPanel(segments)][0], &out[:tiles*tileRows][0][0])
	}
}

// An intFunc multiplies whole tiles of rows by a panel.
type intFunc func(tiles, segments int, rows *byte, stride int, panel *byte, out *float32)

// byHalves makes an intFunc of one that fills 16 lanes.
func byHalves(half intFunc) intFunc {
	return func(tiles, segments int, rows *byte, stride int, panel *byte, out *float32) {
		half(tiles, segments, rows, stride, panel, out)
		second := (*byte)(unsafe.Add(unsafe.Pointer(panel), halfPanel(segments)))
		half(tiles, segments, rows, stride, second, (*float32)(unsafe.Add(unsafe.Pointer(out), 4*16)))
	}
}

func (p Precision) halfGo(tiles, segments int, rows *byte, stride int, panel *byte, out *float32) {
	left, right := unsafe.Slice(rows, tiles*tileRows*stride), unsafe.Slice(panel, halfPanel(segments))
	sums := unsafe.Slice(out, tiles*tileRows*Lanes-16)
	for i := range tiles * tileRows {
		for lane := range 16 {
			sum := int32(binary.LittleEndian.Uint32(right[lane*4:]))
			for j := 0; j < segments*segment; j += int(p) {
				if x, y := left[i*stride+j:], right[lane*4+inLane(j):]; p == Words {
					sum += int32(int16(binary.LittleEndian.Uint16(x))) * int32(int16(binary.LittleEndian.Uint16(y)))
				} else {
					sum += int32(x[0]) * int32(int8(y[0]))
				}
			}
			sums[i*Lanes+lane] = float32(sum)
		}
	}
}
