package mat

import "golang.org/x/sys/cpu"

// supported lists the kernels that this CPU can run, fastest first.
func supported() []kernels {
	if !cpu.X86.HasAVX2 || !cpu.X86.HasFMA {
		return nil
	}
	avx2 := kernels{
		name: "AVX2", span: shortSpan, tile: tileAVX2, dot: dotAVX2, axpy: axpyAVX2, gate: gateAVX2, adam: adamAVX2,
		bytes: byHalves(halfBytesAVX2), words: byHalves(halfWordsAVX2), contest: contestAVX2, fastIntegers: true,
		extent: extentAVX2, toBytes: toBytesAVX2, raiseToSum: raiseToSumAVX2,
	}
	if !cpu.X86.HasAVX512F {
		return []kernels{avx2}
	}
	// The loops over vectors wait for memory, so wider registers would not help them.
	avx512 := avx2
	avx512.name, avx512.wideTile = "AVX-512", tileAVX512
	if !cpu.X86.HasAVX512VNNI {
		return []kernels{avx512, avx2}
	}
	vnni := avx512
	vnni.name, vnni.span, vnni.bytes, vnni.words = "AVX-512 VNNI", fullSpan, bytesVNNI, wordsVNNI
	return []kernels{vnni, avx512, avx2}
}
