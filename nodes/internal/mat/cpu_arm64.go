package mat

import "golang.org/x/sys/cpu"

// supported lists the kernels that this CPU can run, fastest first. The loops
// over vectors take whole registers, and leave the rest to the portable code.
func supported() []kernels {
	neon := kernels{
		name: "NEON", span: shortSpan, tile: tileNEON, bytes: portable.bytes, words: byHalves(halfWordsNEON), contest: contestNEON,
		extent: extentGo, toBytes: toBytesGo, raiseToSum: raiseByAxpy(axpyNEON),
		dot: func(x, y []float32) float32 {
			n := len(x) &^ 31
			return dotTail(dotNEON(x[:n], y), x[n:], y[n:])
		},
		axpy: func(a float32, x, y []float32) {
			n := len(x) &^ 3
			axpyNEON(a, x[:n], y)
			axpyGo(a, x[n:], y[n:])
		},
		gate: func(x, by []float32) {
			n := len(x) &^ 3
			gateNEON(x[:n], by)
			gateGo(x[n:], by[n:])
		},
		adam: func(params, grads, mean, square []float32, step *adamStep) {
			n := len(params) &^ 3
			adamNEON(params[:n], grads, mean, square, step)
			adamGo(params[n:], grads[n:], mean[n:], square[n:], step)
		},
	}
	if !cpu.ARM64.HasASIMDDP {
		return []kernels{neon}
	}
	sdot := neon
	sdot.name, sdot.bytes, sdot.fastIntegers = "NEON with SDOT", byHalves(halfBytesSDOT), true
	return []kernels{sdot, neon}
}

//go:noescape
func tileNEON(rows, depth int, a *float32, down, across int, b *float32, bDown int, c *float32, cDown int)

//go:noescape
func dotNEON(x, y []float32) float32

//go:noescape
func axpyNEON(a float32, x, y []float32)

//go:noescape
func gateNEON(x, by []float32)

//go:noescape
func adamNEON(params, grads, mean, square []float32, step *adamStep)

//go:noescape
func halfBytesSDOT(tiles, segments int, rows *uint8, stride int, panel *uint8, out *float32)

//go:noescape
func halfWordsNEON(tiles, segments int, rows *uint8, stride int, panel *uint8, out *float32)

//go:noescape
func contestNEON(n int, near *uint32, products *float32, rows, contest *float32, a, b float32)
