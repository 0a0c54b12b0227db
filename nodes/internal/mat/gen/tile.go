package main

//nolint:revive // avo is made to be read as assembly, without package names
import (
	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	. "github.com/mmcloughlin/avo/reg"
)

// Six rows by two vectors make 12 sums, which with their operands fill AVX2's
// 16 registers.
const tileRows = 6

func tile(w width) {
	function("tile"+w.name, "func(rows, depth int, a *float32, down, across int, b *float32, bDown int, c *float32, cDown int)")
	rows, a, down := spill(arg("rows")), spill(arg("a")), spill(stride("down"))
	c, cDown := spill(arg("c")), spill(stride("cDown"))
	across, bDown := stride("across"), stride("bDown")

	// eachRow visits the tile's rows. Past the end of the matrix it visits the last
	// row again, whose result is then stored twice, and so no shorter tile is needed.
	eachRow := func(start, step Mem, visit func(i int, row Register)) {
		row := clone(start)
		for i := range tileRows {
			if i > 0 {
				next := clone(row)
				ADDQ(step, next)
				CMPQ(rows, U32(i))
				CMOVQGT(next, row)
			}
			visit(i, row)
		}
	}

	Label("tile")
	var sums [tileRows][2]VecVirtual
	eachRow(c, cDown, func(i int, row Register) {
		for j := range sums[i] {
			sums[i][j] = w.reg()
			VMOVUPS(Mem{Base: row, Disp: j * w.bytes}, sums[i][j])
		}
	})
	var left [tileRows]Register
	eachRow(a, down, func(i int, row Register) { left[i] = clone(row) })

	offset, b := zero(), arg("b")
	repeat(arg("depth"), 1, func() {
		right := [2]VecVirtual{w.reg(), w.reg()}
		for j, r := range right {
			VMOVUPS(Mem{Base: b, Disp: j * w.bytes}, r)
		}
		for i, row := range left {
			x := w.reg()
			VBROADCASTSS(Mem{Base: row, Index: offset, Scale: 1}, x)
			for j, r := range right {
				VFMADD231PS(r, x, sums[i][j])
			}
		}
		ADDQ(across, offset)
		ADDQ(bDown, b)
	})

	eachRow(c, cDown, func(i int, row Register) {
		for j, sum := range sums[i] {
			VMOVUPS(sum, Mem{Base: row, Disp: j * w.bytes})
		}
	})
	for _, p := range [][2]Mem{{a, down}, {c, cDown}} {
		step := GP64()
		IMUL3Q(U32(tileRows), p[1], step)
		ADDQ(step, p[0])
	}
	SUBQ(U32(tileRows), rows)
	JG(LabelRef("tile"))
	finish()
}
