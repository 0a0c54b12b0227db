package mat

import (
	"math"
	"unsafe"
)

// The float32 conversions in this file stop the compiler from fusing a product
// with a sum, which it does on some CPUs only.

var portable = kernels{
	name: "portable", span: shortSpan, tile: tileGo, dot: dotGo, axpy: axpyGo, gate: gateGo, adam: adamGo,
	bytes: byHalves(Bytes.halfGo), words: byHalves(Words.halfGo), contest: contestGo,
	extent: extentGo, toBytes: toBytesGo, raiseToSum: raiseByAxpy(axpyGo),
}

// tileGo gives each element one chain of fused multiply-adds, so the shape of
// a tile cannot change a result.
func tileGo(rows, depth int, a *float32, down, across int, b *float32, bDown int, c *float32, cDown int) {
	left := unsafe.Slice(a, (rows-1)*down+(depth-1)*across+1)
	right := unsafe.Slice(b, (depth-1)*bDown+narrow)
	out := unsafe.Slice(c, (rows-1)*cDown+narrow)
	for i := range rows {
		sums := (*[narrow]float32)(out[i*cDown:])
		for p := range depth {
			x := float64(left[i*down+p*across])
			for j, y := range (*[narrow]float32)(right[p*bDown:]) {
				product := x * float64(y) // exact
				sum := product + float64(sums[j])
				// Rounding twice can only go wrong where the first lands on a short number.
				if math.Float64bits(sum)<<36 == 0 {
					sum = roundToOdd(product, float64(sums[j]), sum)
				}
				sums[j] = float32(sum)
			}
		}
	}
}

// roundToOdd moves sum, which is x+y rounded to an even number, one step towards
// the true x+y. Rounding that to float32 is the same as rounding the true value.
func roundToOdd(x, y, sum float64) float64 {
	part := sum - x
	if lost := (x - (sum - part)) + (y - part); lost > 0 || lost < 0 {
		return math.Nextafter(sum, math.Copysign(math.Inf(1), lost))
	}
	return sum
}

// dotGo keeps 32 running sums, folds them in halves and then adds the tail.
func dotGo(x, y []float32) float32 {
	var sums [32]float32
	for ; len(x) >= len(sums); x, y = x[len(sums):], y[len(sums):] {
		for i := range sums {
			sums[i] += float32(x[i] * y[i])
		}
	}
	for half := len(sums) / 2; half > 0; half /= 2 {
		for i := range half {
			sums[i] += sums[i+half]
		}
	}
	return dotTail(sums[0], x, y)
}

func dotTail(sum float32, x, y []float32) float32 {
	for i := range x {
		sum += float32(x[i] * y[i])
	}
	return sum
}

func axpyGo(a float32, x, y []float32) {
	for i := range x {
		y[i] += float32(a * x[i])
	}
}

func gateGo(x, by []float32) {
	for i := range x {
		if !(by[i] > 0) {
			x[i] = 0
		}
	}
}
