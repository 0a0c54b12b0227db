// The NEON kernels, which follow portable.go. avo does not write arm64.

#include "textflag.h"

// Go's assembler lacks these instructions. They work on four 32-bit lanes, take
// register numbers, and set d to n op m.
#define OP(code, m, n, d) WORD $((code) | (m)<<16 | (n)<<5 | (d))
#define ADD4(m, n, d) OP(0x4E20D400, m, n, d)
#define SUB4(m, n, d) OP(0x4EA0D400, m, n, d)
#define MUL4(m, n, d) OP(0x6E20DC00, m, n, d)
#define DIV4(m, n, d) OP(0x6E20FC00, m, n, d)
#define MAX4(m, n, d) OP(0x4E20F400, m, n, d)
#define ATLEAST4(m, n, d) OP(0x6E20E400, m, n, d)
#define POSITIVE4(n, d) OP(0x4EA0C800, 0, n, d)
#define SQRT4(n, d) OP(0x6EA1F800, 0, n, d)
#define FLOAT4(n, d) OP(0x4E21D800, 0, n, d)

// SDOT adds to each lane of d the dot product of that lane's 4 bytes of n with
// lane i of m.
#define SDOT(i, m, n, d) OP(0x4F80E000 | ((i)&1)<<21 | ((i)>>1)<<11, m, n, d)

// SMLAL adds to d and d+1 the 8 words of n, each times word i of m.
#define SMLAL(i, m, n, d) \
	OP(0x0F402000 | ((i)&3)<<20 | ((i)>>2)<<11, m, n, d); \
	OP(0x4F402000 | ((i)&3)<<20 | ((i)>>2)<<11, m, n, d+1)

// A tile is 6 rows of 16 lanes, in V8 to V31. move is applied to each row.
#define TILE(move) \
	move(V8, V9, V10, V11, R8);    \
	move(V12, V13, V14, V15, R9);  \
	move(V16, V17, V18, V19, R10); \
	move(V20, V21, V22, V23, R11); \
	move(V24, V25, V26, V27, R12); \
	move(V28, V29, V30, V31, R13)

#define LOAD(p, q, r, s, at) VLD1 (at), [p.S4, q.S4, r.S4, s.S4]
#define STORE(p, q, r, s, at) VST1 [p.S4, q.S4, r.S4, s.S4], (at)

#define CLEAR(p, q, r, s, at) \
	VMOVI $0, p.B16; \
	VMOVI $0, q.B16; \
	VMOVI $0, r.B16; \
	VMOVI $0, s.B16

// ROWS points R8 to R13 at six rows. With only R0 rows left, it repeats the last.
#define NEXT(i, step, from, to) \
	ADD  step, from, to; \
	CMP  $i, R0;         \
	CSEL GT, to, from, to

#define ROWS(start, step) \
	MOVD start, R8;          \
	NEXT(1, step, R8, R9);   \
	NEXT(2, step, R9, R10);  \
	NEXT(3, step, R10, R11); \
	NEXT(4, step, R11, R12); \
	NEXT(5, step, R12, R13)

#define FMA(p, q, r, s, at) \
	VLD1R.P (at)(R3), [V4.S4]; \
	VFMLA   V0.S4, V4.S4, p.S4; \
	VFMLA   V1.S4, V4.S4, q.S4; \
	VFMLA   V2.S4, V4.S4, r.S4; \
	VFMLA   V3.S4, V4.S4, s.S4

TEXT ·tileNEON(SB), NOSPLIT, $0-72
	MOVD rows+0(FP), R0
	MOVD a+16(FP), R1
	MOVD down+24(FP), R2
	MOVD across+32(FP), R3
	MOVD bDown+48(FP), R4
	MOVD c+56(FP), R5
	MOVD cDown+64(FP), R6
	LSL  $2, R2
	LSL  $2, R3
	LSL  $2, R4
	LSL  $2, R6

tile:
	ROWS(R5, R6)
	TILE(LOAD)
	ROWS(R1, R2)
	ADD  R2, R13, R1
	MOVD b+40(FP), R7
	MOVD depth+8(FP), R14

step:
	VLD1.P (R7)(R4), [V0.S4, V1.S4, V2.S4, V3.S4]
	TILE(FMA)
	SUBS   $1, R14
	BGT    step

	ROWS(R5, R6)
	TILE(STORE)
	ADD  R6, R13, R5
	SUBS $6, R0
	BGT  tile
	RET

// PRODUCTS adds the next 16 products to the sums in the four registers from first.
#define PRODUCTS(first) \
	VLD1.P 64(R0), [V0.S4, V1.S4, V2.S4, V3.S4]; \
	VLD1.P 64(R1), [V4.S4, V5.S4, V6.S4, V7.S4]; \
	MUL4(4, 0, 0); ADD4(0, first, first);     \
	MUL4(5, 1, 1); ADD4(1, first+1, first+1); \
	MUL4(6, 2, 2); ADD4(2, first+2, first+2); \
	MUL4(7, 3, 3); ADD4(3, first+3, first+3)

TEXT ·dotNEON(SB), NOSPLIT, $0-52
	MOVD x_base+0(FP), R0
	MOVD x_len+8(FP), R2
	MOVD y_base+24(FP), R1
	CLEAR(V8, V9, V10, V11, R0)
	CLEAR(V12, V13, V14, V15, R0)
	CBZ  R2, fold

loop:
	PRODUCTS(8)
	PRODUCTS(12)
	SUBS $32, R2
	BGT  loop

fold:
	ADD4(12, 8, 8); ADD4(13, 9, 9); ADD4(14, 10, 10); ADD4(15, 11, 11)
	ADD4(10, 8, 8); ADD4(11, 9, 9)
	ADD4(9, 8, 8)
	VDUP  V8.D[1], V9.D2
	ADD4(9, 8, 8)
	VDUP  V8.S[1], V9.S4
	FADDS F9, F8
	FMOVS F8, ret+48(FP)
	RET

TEXT ·axpyNEON(SB), NOSPLIT, $0-56
	FMOVS a+0(FP), F2
	MOVD  x_base+8(FP), R0
	MOVD  x_len+16(FP), R2
	MOVD  y_base+32(FP), R1
	VDUP  V2.S[0], V2.S4
	CBZ   R2, done

loop:
	VLD1.P 16(R0), [V0.S4]
	VLD1   (R1), [V1.S4]
	MUL4(2, 0, 0)
	ADD4(0, 1, 1)
	VST1.P [V1.S4], 16(R1)
	SUBS   $4, R2
	BGT    loop

done:
	RET

TEXT ·gateNEON(SB), NOSPLIT, $0-48
	MOVD x_base+0(FP), R0
	MOVD x_len+8(FP), R2
	MOVD by_base+24(FP), R1
	CBZ  R2, done

loop:
	VLD1   (R0), [V0.S4]
	VLD1.P 16(R1), [V1.S4]
	POSITIVE4(1, 1)
	VAND   V1.B16, V0.B16, V0.B16
	VST1.P [V0.S4], 16(R0)
	SUBS   $4, R2
	BGT    loop

done:
	RET

TEXT ·adamNEON(SB), NOSPLIT, $0-104
	MOVD    params_base+0(FP), R0
	MOVD    params_len+8(FP), R5
	MOVD    grads_base+24(FP), R1
	MOVD    mean_base+48(FP), R2
	MOVD    square_base+72(FP), R3
	MOVD    step+96(FP), R4
	VLD3R.P 12(R4), [V8.S4, V9.S4, V10.S4] // nudge, gain1, gain2
	VLD3R   (R4), [V11.S4, V12.S4, V13.S4] // epsilon, rate, keep
	CBZ     R5, done

loop:
	VLD1   (R0), [V0.S4]
	VLD1.P 16(R1), [V1.S4]
	VLD1   (R2), [V2.S4]
	VLD1   (R3), [V3.S4]
	ADD4(8, 1, 1)
	SUB4(2, 1, 4); MUL4(9, 4, 4); ADD4(4, 2, 2)
	MUL4(1, 1, 4); SUB4(3, 4, 4); MUL4(10, 4, 4); ADD4(4, 3, 3)
	SQRT4(3, 4); ADD4(11, 4, 4)
	MUL4(12, 2, 5); DIV4(4, 5, 5)
	MUL4(13, 0, 0); SUB4(5, 0, 0)
	VST1.P [V0.S4], 16(R0)
	VST1.P [V2.S4], 16(R2)
	VST1.P [V3.S4], 16(R3)
	SUBS   $4, R5
	BGT    loop

done:
	RET

#define FLOATS(i) FLOAT4(i, i); FLOAT4(i+1, i+1); FLOAT4(i+2, i+2); FLOAT4(i+3, i+3)

// INTEGERS is the body of an integer kernel. next loads a row's next 16 bytes, and
// step multiplies the i-th 4 of them by the panel, whose corrections are not needed.
#define INTEGERS(next, step) \
	MOVD $6, R0;   \
	MOVD $128, R6; \
tile:              \
	TILE(CLEAR);       \
	ROWS(R1, R2);      \
	ADD  R2, R13, R1;  \
	ADD  $64, R3, R7;  \
	MOVD R19, R14;     \
segment:               \
	ADD  $64, R7;      \
	MOVD $4, R15;      \
steps:                 \
	next(R8, V0); next(R9, V1); next(R10, V2);   \
	next(R11, V3); next(R12, V4); next(R13, V5); \
	step(0); step(1); step(2); step(3);          \
	SUBS $1, R15; \
	BGT  steps;   \
	SUBS $1, R14; \
	BGT  segment; \
	FLOATS(8); FLOATS(12); FLOATS(16); FLOATS(20); FLOATS(24); FLOATS(28); \
	ROWS(R5, R6);     \
	TILE(STORE);      \
	ADD  R6, R13, R5; \
	SUBS $1, R4;      \
	BGT  tile

// SDOT takes signed bytes on both sides, so the limit is taken off each row again.
#define NEXTBYTES(at, v) \
	VLD1.P 16(at), [v.B16]; \
	VSUB   V7.B16, v.B16, v.B16

#define FOURLANES(i, j) \
	VLD1.P 16(R7), [V6.B16]; \
	SDOT(i, 0, 6, 8+j);  SDOT(i, 1, 6, 12+j); SDOT(i, 2, 6, 16+j); \
	SDOT(i, 3, 6, 20+j); SDOT(i, 4, 6, 24+j); SDOT(i, 5, 6, 28+j)

#define BYTESTEP(i) FOURLANES(i, 0); FOURLANES(i, 1); FOURLANES(i, 2); FOURLANES(i, 3)

TEXT ·halfBytesSDOT(SB), NOSPLIT, $0-48
	MOVD  tiles+0(FP), R4
	MOVD  segments+8(FP), R19
	MOVD  rows+16(FP), R1
	MOVD  stride+24(FP), R2
	MOVD  panel+32(FP), R3
	MOVD  out+40(FP), R5
	VMOVI $90, V7.B16
	INTEGERS(NEXTBYTES, BYTESTEP)
	RET

#define NEXTWORDS(at, v) VLD1.P 16(at), [v.B16]

#define EIGHTWORDS(i, n, j) \
	SMLAL(i, 0, n, 8+j);  SMLAL(i, 1, n, 12+j); SMLAL(i, 2, n, 16+j); \
	SMLAL(i, 3, n, 20+j); SMLAL(i, 4, n, 24+j); SMLAL(i, 5, n, 28+j)

#define EIGHTLANES(i, j) \
	VLD2.P 32(R7), [V6.H8, V7.H8]; \
	EIGHTWORDS(2*i, 6, j);         \
	EIGHTWORDS(2*i+1, 7, j)

#define WORDSTEP(i) EIGHTLANES(i, 0); EIGHTLANES(i, 2)

TEXT ·halfWordsNEON(SB), NOSPLIT, $0-48
	MOVD tiles+0(FP), R4
	MOVD segments+8(FP), R19
	MOVD rows+16(FP), R1
	MOVD stride+24(FP), R2
	MOVD panel+32(FP), R3
	MOVD out+40(FP), R5
	INTEGERS(NEXTWORDS, WORDSTEP)
	RET

// EIGHT applies do to the vectors that make up 32 lanes.
#define EIGHT(do) do(0); do(1); do(2); do(3); do(4); do(5); do(6); do(7)

#define LOAD8(at) \
	VLD1.P 64(at), [V0.S4, V1.S4, V2.S4, V3.S4]; \
	VLD1.P 64(at), [V4.S4, V5.S4, V6.S4, V7.S4]

#define SCORE(j) MUL4(24+j, j, j); MUL4(8, j, j); ADD4(9, j, j); MAX4(j, 16+j, 16+j)
#define LOWER(j) MUL4(8, j, j); SUB4(j, 16+j, 16+j)
#define LOWERBY(j) SUB4(j, 16+j, 16+j)
#define NEAR(j) ATLEAST4(16+j, j, j)

// BITS shifts four more lanes into V8, where V9 holds each lane's bit.
#define BITS(v) \
	VSHL $4, V8.S4, V8.S4;     \
	VAND V9.B16, v.B16, v.B16; \
	VORR v.B16, V8.B16, V8.B16

#define LOWEST(p, q, r, s) VDUP R6, p.S4; VDUP R6, q.S4; VDUP R6, r.S4; VDUP R6, s.S4

TEXT ·contestNEON(SB), NOSPLIT, $0-48
	MOVD   n+0(FP), R0
	MOVD   products+16(FP), R2
	MOVD   rows+24(FP), R3
	MOVD   contest+32(FP), R4
	MOVD   R2, R5
	MOVW   $0xff800000, R6 // -Inf
	LOWEST(V16, V17, V18, V19)
	LOWEST(V20, V21, V22, V23)
	VLD1.P 64(R4), [V24.S4, V25.S4, V26.S4, V27.S4]
	VLD1.P 64(R4), [V28.S4, V29.S4, V30.S4, V31.S4]

score:
	VLD2R.P 8(R3), [V8.S4, V9.S4]
	LOAD8(R2)
	EIGHT(SCORE)
	VST1.P  [V0.S4, V1.S4, V2.S4, V3.S4], 64(R5)
	VST1.P  [V4.S4, V5.S4, V6.S4, V7.S4], 64(R5)
	SUBS    $1, R0
	BGT     score

	ADD    $384, R4, R5 // Best
	VST1.P [V16.S4, V17.S4, V18.S4, V19.S4], 64(R5)
	VST1   [V20.S4, V21.S4, V22.S4, V23.S4], (R5)
	FMOVS  a+40(FP), F8
	VDUP   V8.S[0], V8.S4
	LOAD8(R4)
	EIGHT(LOWER)
	FMOVS  b+44(FP), F8
	VDUP   V8.S[0], V8.S4
	LOAD8(R4)
	EIGHT(LOWER)
	LOAD8(R4)
	EIGHT(LOWERBY)

	MOVD  n+0(FP), R0
	MOVD  near+8(FP), R1
	MOVD  products+16(FP), R2
	VMOVQ $0x200000001, $0x800000004, V9

mark:
	LOAD8(R2)
	EIGHT(NEAR)
	VMOVI   $0, V8.B16
	BITS(V7); BITS(V6); BITS(V5); BITS(V4); BITS(V3); BITS(V2); BITS(V1); BITS(V0)
	VADDV   V8.S4, V8
	FMOVS.P F8, 4(R1)
	SUBS    $1, R0
	BGT     mark
	RET
