package mat

import (
	"encoding/binary"
	"math"
)

// Adding the rounder rounds to a whole number, which is left in the low bits.
const rounder = 3 << 22

// Quantize sets q to signed, little-endian integers so that scale·q is near x, and
// leaves x − scale·q in x. x is finite and has a Padded length.
func (p Precision) Quantize(q []byte, x []float32) (scale float32) {
	return active().quantize(p, q, x)
}

func (ks *kernels) quantize(p Precision, q []byte, x []float32) (scale float32) {
	const least = 1e-18
	root := func(x float32) float32 { return float32(math.Sqrt(float64(x))) }
	if p == Bytes {
		top, square := ks.extent(x)
		scale = max(top/float32(ks.limit), root(square)/ks.halfNorm, least)
		ks.toBytes(q[:len(x)], x, 1/scale, scale)
		return scale
	}
	scale = max(root(ks.dot(x, x))/wordNorm, least)
	for i, inverse := 0, 1/scale; i < len(x); i++ {
		binary.LittleEndian.PutUint16(q[2*i:], uint16(round(&x[i], inverse, scale)))
	}
	return scale
}

// round returns x/scale as a whole number in the low bits, and leaves the rest in x.
func round(x *float32, inverse, scale float32) uint32 {
	shifted := float32(*x*inverse) + rounder
	*x -= float32((shifted - rounder) * scale)
	return math.Float32bits(shifted)
}

func toBytesGo(q []byte, x []float32, inverse, scale float32) {
	for i := range x {
		q[i] = byte(round(&x[i], inverse, scale))
	}
}

// extentGo returns the largest size of a value, and the largest sum of squares of
// the 32 values that share a 16-bit sum.
func extentGo(x []float32) (top, square float32) {
	var bits uint32 // without their signs, floats' bits are in the order of their sizes
	for ; len(x) > 0; x = x[segment:] {
		var s [8]float32
		for j, v := range x[:segment] {
			s[j%8] += float32(v * v)
			bits = max(bits, math.Float32bits(v)<<1)
		}
		square = max(square, (s[0]+s[1])+(s[4]+s[5]), (s[2]+s[3])+(s[6]+s[7]))
	}
	return math.Float32frombits(bits >> 1), square
}
