// Gen writes the x86 kernels of package mat. It is a module of its own, so that
// building colieeflow does not need avo.
package main

//nolint:revive // avo is made to be read as assembly, without package names
import (
	"fmt"

	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	. "github.com/mmcloughlin/avo/reg"
)

// A width is an instruction set's vector register.
type width struct {
	name  string
	bytes int
	reg   func() VecVirtual
}

var (
	avx2   = width{"AVX2", 32, YMM}
	avx512 = width{"AVX512", 64, ZMM}
)

func main() {
	tile(avx2)
	tile(avx512)
	dot()
	axpy()
	raiseToSum()
	gate()
	adam()
	extent()
	toBytes()
	halfBytesAVX2()
	halfWordsAVX2()
	vnni("bytesVNNI", VPDPBUSD)
	vnni("wordsVNNI", VPDPWSSD)
	contest()
	Generate()
}

func function(name, signature string) {
	TEXT(name, NOSPLIT, signature)
	Pragma("noescape")
}

func arg(name string) Register  { return Load(Param(name), GP64()) }
func base(name string) Register { return Load(Param(name).Base(), GP64()) }

// stride loads a count of float32s as a count of bytes.
func stride(name string) Register {
	r := arg(name)
	SHLQ(U8(2), r)
	return r
}

func clone(r Op) Register {
	c := GP64()
	MOVQ(r, c)
	return c
}

func zero() Register {
	r := GP64()
	XORQ(r, r)
	return r
}

// spill moves a value to the stack, to leave its register to an inner loop.
func spill(r Register) Mem {
	slot := AllocLocal(8)
	MOVQ(r, slot)
	return slot
}

var labels int

func newLabel(name string) LabelRef {
	labels++
	return LabelRef(fmt.Sprint(name, labels))
}

// repeat runs body while at least step is left of count, taking step each time.
func repeat(count Op, step int, body func()) {
	loop, done := newLabel("loop"), newLabel("done")
	CMPQ(count, U32(step))
	JL(done)
	Label(string(loop))
	body()
	SUBQ(U32(step), count)
	CMPQ(count, U32(step))
	JGE(loop)
	Label(string(done))
}

func advance(bytes int, pointers ...Register) {
	for _, p := range pointers {
		ADDQ(U32(bytes), p)
	}
}

func finish() {
	VZEROUPPER()
	RET()
}
