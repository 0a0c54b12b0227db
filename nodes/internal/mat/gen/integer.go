package main

//nolint:revive // avo is made to be read as assembly, without package names
import (
	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	. "github.com/mmcloughlin/avo/reg"
)

// The layout of a panel is described in ../integer.go.
const (
	stepBytes    = 64
	steps        = 16
	segmentBytes = (1 + steps) * stepBytes
	outRowBytes  = 128
)

// A intTile is the state of one tile: 6 rows by 2 vectors of lanes.
type intTile struct {
	width
	sums [tileRows][2]VecVirtual
	// panel points at the place in the panel of each vector of lanes.
	panel [2]Register
	out   Register
}

func (t *intTile) each(visit func(sum VecVirtual, panel Register, out Mem)) {
	for i, row := range t.sums {
		for j, sum := range row {
			visit(sum, t.panel[j], Mem{Base: t.out, Disp: i*outRowBytes + j*t.bytes})
		}
	}
}

// intParts is what differs between the instruction sets. The panel pointers
// are at the corrections of the tile or the segment. A segment ends with 32-bit totals in sums.
type intParts struct {
	secondVector          func() Op // its distance from the first
	startTile, endSegment func(t *intTile)
	// multiply adds a row's products to its sums at a step of a segment. It may overwrite row.
	multiply func(t *intTile, step int, sums [2]VecVirtual, row VecVirtual, lanes [2]VecVirtual)
}

func intKernel(name string, w width, parts intParts) {
	function(name, "func(tiles, segments int, rows *uint8, stride int, panel *uint8, out *float32)")
	t := &intTile{width: w, out: arg("out")}
	for i := range t.sums {
		t.sums[i] = [2]VecVirtual{w.reg(), w.reg()}
	}
	rows, stride, stride3 := arg("rows"), arg("stride"), GP64()
	LEAQ(Mem{Base: stride, Index: stride, Scale: 2}, stride3)
	repeat(arg("tiles"), 1, func() {
		upper, lower := clone(rows), clone(rows)
		ADDQ(stride3, lower)
		t.panel = [2]Register{arg("panel"), arg("panel")}
		ADDQ(parts.secondVector(), t.panel[1])
		parts.startTile(t)
		advance(stepBytes, t.panel[:]...)
		repeat(arg("segments"), 1, func() {
			for step := range steps {
				lanes := [2]VecVirtual{w.reg(), w.reg()}
				for j, v := range lanes {
					VMOVUPS(Mem{Base: t.panel[j], Disp: (1 + step) * stepBytes}, v)
				}
				for i, sums := range t.sums {
					row := Mem{Base: []Register{upper, lower}[i/3], Disp: 4 * step}
					if i%3 > 0 {
						row = row.Idx(stride, uint8(i%3))
					}
					x := w.reg()
					VPBROADCASTD(row, x)
					parts.multiply(t, step, sums, x, lanes)
				}
			}
			advance(4*steps, upper, lower)
			advance(segmentBytes, t.panel[:]...)
			parts.endSegment(t)
		})
		t.each(func(sum VecVirtual, _ Register, out Mem) {
			VCVTDQ2PS(sum, sum)
			VMOVUPS(sum, out)
		})
		LEAQ(Mem{Base: rows, Index: stride3, Scale: 2}, rows)
		advance(tileRows*outRowBytes, t.out)
	})
	finish()
}

func loadCorrections(t *intTile) {
	t.each(func(sum VecVirtual, panel Register, _ Mem) { VMOVUPS(Mem{Base: panel}, sum) })
}

// products issues both multiplications before either is added, which keeps more of
// the CPU's pipes busy. The last takes the row's register, since none is left.
func products(multiply func(...Op), row VecVirtual, lanes [2]VecVirtual) [2]VecVirtual {
	first := YMM()
	multiply(lanes[0], row, first)
	multiply(lanes[1], row, row)
	return [2]VecVirtual{first, row}
}

// halfBytesAVX2 sums a segment in 16 bits. The sums wrap around on the way, but
// end in range.
func halfBytesAVX2() {
	intKernel("halfBytesAVX2", avx2, intParts{
		secondVector: func() Op { return U32(32) },
		startTile: func(t *intTile) {
			zeros := YMM()
			VXORPS(zeros, zeros, zeros)
			t.each(func(_ VecVirtual, _ Register, out Mem) { VMOVUPS(zeros, out) })
		},
		multiply: func(t *intTile, step int, sums [2]VecVirtual, row VecVirtual, lanes [2]VecVirtual) {
			for j, v := range products(VPMADDUBSW, row, lanes) {
				if step == 0 {
					VPADDW(Mem{Base: t.panel[j]}, v, sums[j])
				} else {
					VPADDW(v, sums[j], sums[j])
				}
			}
		},
		endSegment: func(t *intTile) {
			ones := YMM()
			VPCMPEQW(ones, ones, ones)
			VPSRLW(U8(15), ones, ones)
			t.each(func(sum VecVirtual, _ Register, out Mem) {
				VPMADDWD(ones, sum, sum)
				VPADDD(out, sum, sum)
				VMOVUPS(sum, out)
			})
		},
	})
}

func halfWordsAVX2() {
	intKernel("halfWordsAVX2", avx2, intParts{
		secondVector: func() Op { return U32(32) },
		startTile:    loadCorrections,
		multiply: func(_ *intTile, _ int, sums [2]VecVirtual, row VecVirtual, lanes [2]VecVirtual) {
			for j, v := range products(VPMADDWD, row, lanes) {
				VPADDD(v, sums[j], sums[j])
			}
		},
		endSegment: func(*intTile) {},
	})
}

func vnni(name string, multiplyAdd func(...Op)) {
	intKernel(name, avx512, intParts{
		secondVector: func() Op {
			half := GP64()
			IMUL3Q(U32(segmentBytes), arg("segments"), half)
			advance(stepBytes, half)
			return half
		},
		startTile: loadCorrections,
		multiply: func(_ *intTile, _ int, sums [2]VecVirtual, row VecVirtual, lanes [2]VecVirtual) {
			for j, v := range lanes {
				multiplyAdd(v, row, sums[j])
			}
		},
		endSegment: func(*intTile) {},
	})
}

func contest() {
	function("contestAVX2", "func(n int, near *uint32, products *float32, rows, contest *float32, a, b float32)")
	const scales, factorsA, factorsB, constants, results = 0, 1, 2, 3, 4
	c, best := arg("contest"), []VecVirtual{YMM(), YMM(), YMM(), YMM()}
	field := func(f, j int) Mem { return Mem{Base: c, Disp: f*outRowBytes + 32*j} }
	for _, v := range best {
		VPCMPEQW(v, v, v)
		VPSLLD(U8(23), v, v) // -Inf
	}
	products, rows := arg("products"), arg("rows")
	repeat(arg("n"), 1, func() {
		scale, shift := YMM(), YMM()
		VBROADCASTSS(Mem{Base: rows}, scale)
		VBROADCASTSS(Mem{Base: rows, Disp: 4}, shift)
		for j := range best {
			v, at := YMM(), Mem{Base: products, Disp: 32 * j}
			VMOVUPS(at, v)
			VMULPS(field(scales, j), v, v)
			VMULPS(scale, v, v)
			VADDPS(shift, v, v)
			VMOVUPS(v, at)
			VMAXPS(v, best[j], best[j])
		}
		advance(8, rows)
		advance(outRowBytes, products)
	})
	a, b := broadcast("a"), broadcast("b")
	for j, floor := range best {
		v := YMM()
		VMOVUPS(floor, field(results, j))
		VMULPS(field(factorsA, j), a, v)
		VSUBPS(v, floor, floor)
		VMULPS(field(factorsB, j), b, v)
		VSUBPS(v, floor, floor)
		VSUBPS(field(constants, j), floor, floor)
	}
	order := packOrder()
	products, near := arg("products"), arg("near")
	repeat(arg("n"), 1, func() {
		v, bits := []VecVirtual{YMM(), YMM(), YMM(), YMM()}, GP32()
		for j, floor := range best {
			const atMost = 0x12
			VCMPPS(U8(atMost), Mem{Base: products, Disp: 32 * j}, floor, v[j])
		}
		packBytes(v, order)
		VPMOVMSKB(v[0], bits)
		MOVL(bits, Mem{Base: near})
		advance(4, near)
		advance(outRowBytes, products)
	})
	finish()
}
