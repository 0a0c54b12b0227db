package main

//nolint:revive // avo is made to be read as assembly, without package names
import (
	"math"

	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	. "github.com/mmcloughlin/avo/reg"
)

// splat returns a vector with the same bits in each lane.
func splat(bits uint32) VecVirtual {
	r, v := GP32(), YMM()
	MOVL(U32(bits), r)
	VMOVD(r, v.AsX())
	VPBROADCASTD(v.AsX(), v)
	return v
}

// packBytes packs four vectors of 32-bit integers into the first, as bytes.
func packBytes(v []VecVirtual, order VecVirtual) {
	VPACKSSDW(v[1], v[0], v[0])
	VPACKSSDW(v[3], v[2], v[2])
	VPACKSSWB(v[2], v[0], v[0])
	VPERMD(v[0], order, v[0])
}

// packOrder puts the lanes back in order, since packing works on each half of a register alone.
func packOrder() VecVirtual {
	order, indices := YMM(), GP64()
	MOVQ(U64(0x0703060205010400), indices)
	VMOVQ(indices, order.AsX())
	VPMOVZXBD(order.AsX(), order)
	return order
}

func extent() {
	function("extentAVX2", "func(x []float32) (top, square float32)")
	x, size, top, square := base("x"), splat(math.MaxInt32), splat(0), splat(0)
	repeat(length("x"), 4*steps, func() {
		sum, v := YMM(), YMM()
		VXORPS(sum, sum, sum)
		for i := range steps / 2 {
			VANDPS(Mem{Base: x, Disp: 32 * i}, size, v)
			VPMAXSD(v, top, top)
			VMULPS(v, v, v)
			VADDPS(v, sum, sum)
		}
		VHADDPS(sum, sum, sum)
		VPERM2F128(U8(1), sum, sum, v)
		VADDPS(v, sum, sum)
		VMAXPS(sum, square, square)
		advance(16*steps, x)
	})
	for _, most := range []VecVirtual{top, square} {
		v := XMM()
		VEXTRACTF128(U8(1), most, v)
		VMAXPS(v, most.AsX(), most.AsX())
		VMOVHLPS(most.AsX(), most.AsX(), v)
		VMAXPS(v, most.AsX(), most.AsX())
		VMOVSHDUP(most.AsX(), v)
		VMAXPS(v, most.AsX(), most.AsX())
	}
	VZEROUPPER()
	Store(top.AsX(), Return("top"))
	Store(square.AsX(), Return("square"))
	RET()
}

func toBytes() {
	function("toBytesAVX2", "func(q []byte, x []float32, inverse, scale float32)")
	q, x, inverse, scale, order := base("q"), base("x"), broadcast("inverse"), broadcast("scale"), packOrder()
	repeat(length("x"), 32, func() {
		whole := []VecVirtual{YMM(), YMM(), YMM(), YMM()}
		for i, w := range whole {
			v, kept, at := YMM(), YMM(), Mem{Base: x, Disp: 32 * i}
			VMOVUPS(at, v)
			VMULPS(inverse, v, w)
			VCVTPS2DQ(w, w)
			VCVTDQ2PS(w, kept)
			VMULPS(scale, kept, kept)
			VSUBPS(kept, v, v)
			VMOVUPS(v, at)
		}
		packBytes(whole, order)
		VMOVUPS(whole[0], Mem{Base: q})
		advance(32, q)
		advance(128, x)
	})
	finish()
}
