package main

//nolint:revive // avo is made to be read as assembly, without package names
import (
	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	. "github.com/mmcloughlin/avo/reg"
)

func length(name string) Register { return Load(Param(name).Len(), GP64()) }

func dot() {
	function("dotAVX2", "func(x, y []float32) float32")
	x, y, n := base("x"), base("y"), length("x")
	sums := []VecVirtual{YMM(), YMM(), YMM(), YMM()}
	for _, sum := range sums {
		VXORPS(sum, sum, sum)
	}
	repeat(n, 32, func() {
		for i, sum := range sums {
			v := YMM()
			VMOVUPS(Mem{Base: x, Disp: 32 * i}, v)
			VMULPS(Mem{Base: y, Disp: 32 * i}, v, v)
			VADDPS(v, sum, sum)
		}
		advance(128, x, y)
	})
	VADDPS(sums[2], sums[0], sums[0])
	VADDPS(sums[3], sums[1], sums[1])
	VADDPS(sums[1], sums[0], sums[0])
	total, v := sums[0].AsX(), XMM()
	VEXTRACTF128(U8(1), sums[0], v)
	VADDPS(v, total, total)
	VMOVHLPS(total, total, v)
	VADDPS(v, total, total)
	VMOVSHDUP(total, v)
	VADDSS(v, total, total)
	repeat(n, 1, func() {
		VMOVSS(Mem{Base: x}, v)
		VMULSS(Mem{Base: y}, v, v)
		VADDSS(v, total, total)
		advance(4, x, y)
	})
	VZEROUPPER()
	Store(total, ReturnIndex(0))
	RET()
}

// A lanes is a way to take elements from slices: eight at a time, or one.
type lanes struct {
	move func(...Op)
	// of picks the part of a register that is in use.
	of func(VecVirtual) Register
}

func (l lanes) load(p Register) Register {
	v := l.of(YMM())
	l.move(Mem{Base: p}, v)
	return v
}

func (l lanes) store(v, p Register) { l.move(v, Mem{Base: p}) }

// elementwise runs body along n elements of each slice.
func elementwise(n Register, slices []Register, body func(l lanes)) {
	repeat(n, 8, func() {
		body(lanes{VMOVUPS, VecVirtual.AsY})
		advance(32, slices...)
	})
	repeat(n, 1, func() {
		body(lanes{VMOVSS, VecVirtual.AsX})
		advance(4, slices...)
	})
	finish()
}

func broadcast(name string) VecVirtual {
	// Load would use an SSE instruction, which some CPUs make slow among AVX ones.
	param, err := Param(name).Resolve()
	if err != nil {
		panic(err)
	}
	v := YMM()
	VBROADCASTSS(param.Addr, v)
	return v
}

func axpy() {
	function("axpyAVX2", "func(a float32, x, y []float32)")
	a, x, y := broadcast("a"), base("x"), base("y")
	elementwise(length("x"), []Register{x, y}, func(l lanes) {
		v := l.load(x)
		VMULPS(l.of(a), v, v)
		VADDPS(l.load(y), v, v)
		l.store(v, y)
	})
}

func raiseToSum() {
	function("raiseToSumAVX2", "func(most, rows *float32, which []uint32, weights []float32)")
	most, rows, which, weights, sums := arg("most"), arg("rows"), base("which"), base("weights"), make([]VecVirtual, 8)
	for i := range sums {
		sums[i] = YMM()
		VXORPS(sums[i], sums[i], sums[i])
	}
	repeat(length("which"), 1, func() {
		row, weight := GP64(), YMM()
		MOVL(Mem{Base: which}, row.As32())
		SHLQ(U8(8), row)
		VBROADCASTSS(Mem{Base: weights}, weight)
		for i, sum := range sums {
			v := YMM()
			VMULPS(Mem{Base: rows, Index: row, Scale: 1, Disp: 32 * i}, weight, v)
			VADDPS(v, sum, sum)
		}
		advance(4, which, weights)
	})
	for i, sum := range sums {
		VMAXPS(Mem{Base: most, Disp: 32 * i}, sum, sum)
		VMOVUPS(sum, Mem{Base: most, Disp: 32 * i})
	}
	finish()
}

func gate() {
	function("gateAVX2", "func(x, by []float32)")
	x, by, zeros := base("x"), base("by"), YMM()
	VXORPS(zeros, zeros, zeros)
	elementwise(length("x"), []Register{x, by}, func(l lanes) {
		const greater = 0x1e
		v := l.load(by)
		VCMPPS(U8(greater), l.of(zeros), v, v)
		VANDPS(l.load(x), v, v)
		l.store(v, x)
	})
}

func adam() {
	function("adamAVX2", "func(params, grads, mean, square []float32, step *[6]float32)")
	params, grads, mean, square, step := base("params"), base("grads"), base("mean"), base("square"), arg("step")
	constant := func(i int) VecVirtual {
		v := YMM()
		VBROADCASTSS(Mem{Base: step, Disp: 4 * i}, v)
		return v
	}
	nudge, gain1, gain2, epsilon, rate, keep := constant(0), constant(1), constant(2), constant(3), constant(4), constant(5)
	elementwise(length("params"), []Register{params, grads, mean, square}, func(l lanes) {
		// follow moves the moment at p towards v, and leaves it in v too.
		follow := func(p, v Register, gain VecVirtual) {
			old := l.load(p)
			VSUBPS(old, v, v)
			VMULPS(l.of(gain), v, v)
			VADDPS(old, v, v)
			l.store(v, p)
		}
		m, v := l.load(grads), l.of(YMM())
		VADDPS(l.of(nudge), m, m)
		VMULPS(m, m, v)
		follow(mean, m, gain1)
		follow(square, v, gain2)
		VSQRTPS(v, v)
		VADDPS(l.of(epsilon), v, v)
		VMULPS(l.of(rate), m, m)
		VDIVPS(v, m, m)
		w := l.load(params)
		VMULPS(l.of(keep), w, w)
		VSUBPS(m, w, w)
		l.store(w, params)
	})
}
