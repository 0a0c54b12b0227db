package mat

import (
	"slices"
	"unsafe"
)

// A Strip is a row that fits in a CPU's vector registers.
type Strip = [64]float32

// RaiseToSum adds up the rows listed in which, each times its weight, and raises
// each element of most to that of the sum.
func RaiseToSum(most *Strip, rows []Strip, which []uint32, weights []float32) {
	if len(which) > 0 {
		active().raiseToSum(&most[0], &rows[:slices.Max(which)+1][0][0], which, weights[:len(which)])
	}
}

// raiseByAxpy makes the kernel for RaiseToSum out of one for Axpy.
func raiseByAxpy(axpy func(a float32, x, y []float32)) func(most, rows *float32, which []uint32, weights []float32) {
	return func(most, rows *float32, which []uint32, weights []float32) {
		var sum Strip
		for i, r := range which {
			axpy(weights[i], (*Strip)(unsafe.Add(unsafe.Pointer(rows), uintptr(r)*unsafe.Sizeof(sum)))[:], sum[:])
		}
		for j, out := 0, unsafe.Slice(most, len(sum)); j < len(sum); j++ {
			out[j] = max(out[j], sum[j])
		}
	}
}
