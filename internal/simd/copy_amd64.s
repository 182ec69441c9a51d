#include "go_asm.h"
#include "textflag.h"

// func repMovs(dst, src *byte, n int)
TEXT ·repMovs(SB), NOSPLIT, $0-24
	MOVQ dst+0(FP), DI
	MOVQ src+8(FP), SI
	MOVQ n+16(FP), CX
	REP; MOVSB
	RET

// func streamLines(dst, src *byte, n int)
TEXT ·streamLines(SB), NOSPLIT, $0-24
	MOVQ dst+0(FP), DI
	MOVQ src+8(FP), SI
	MOVQ n+16(FP), CX

line:
	// Write combining joins the four stores, so wider ones would gain little.
	MOVOU  (SI), X0
	MOVOU  16(SI), X1
	MOVOU  32(SI), X2
	MOVOU  48(SI), X3
	MOVNTO X0, (DI)
	MOVNTO X1, 16(DI)
	MOVNTO X2, 32(DI)
	MOVNTO X3, 48(DI)
	ADDQ   $const_lineSize, SI
	ADDQ   $const_lineSize, DI
	SUBQ   $const_lineSize, CX
	JG     line
	SFENCE
	RET

// MOVE_LINE copies the 64 bytes at offset AX from SI to DI.
#define MOVE_LINE \
	VMOVDQU (SI)(AX*1), Y0   \
	VMOVDQU 32(SI)(AX*1), Y1 \
	VMOVDQU Y0, (DI)(AX*1)   \
	VMOVDQU Y1, 32(DI)(AX*1)

// MOVE_AHEAD copies CX bytes, and applies PREFETCH to each line that starts at BX, up to DX, before it gets there.
// It prefetches nothing past the end, which may be another core's. The last 64 bytes may overlap those before.
#define MOVE_AHEAD(PREFETCH) \
	LEAQ (BX)(CX*1), DX                 \
	LEAQ const_prefetchDistance(BX), R8 \
	ANDQ $-const_lineSize, BX           \
	CMPQ R8, DX                         \
	CMOVQHI DX, R8                      \
	SUBQ $const_lineSize, CX            \
	XORL AX, AX                         \
lead:                                   \
	PREFETCH                            \
	ADDQ $const_lineSize, BX            \
	CMPQ BX, R8                         \
	JB   lead                           \
line:                                   \
	CMPQ BX, DX                         \
	JAE  move                           \
	PREFETCH                            \
	ADDQ $const_lineSize, BX            \
move:                                   \
	MOVE_LINE                           \
	ADDQ $const_lineSize, AX            \
	CMPQ AX, CX                         \
	JL   line                           \
	MOVQ CX, AX                         \
	MOVE_LINE                           \
	VZEROUPPER

// PREFETCHW (BX), which the assembler lacks.
#define CLAIM BYTE $0x0f; BYTE $0x0d; BYTE $0x0b
#define FETCH PREFETCHT1 (BX)

// func moveClaiming(dst, src *byte, n int)
TEXT ·moveClaiming(SB), NOSPLIT, $0-24
	MOVQ dst+0(FP), DI
	MOVQ src+8(FP), SI
	MOVQ n+16(FP), CX
	MOVQ DI, BX
	MOVE_AHEAD(CLAIM)
	RET

// func moveFetching(dst, src *byte, n int)
TEXT ·moveFetching(SB), NOSPLIT, $0-24
	MOVQ dst+0(FP), DI
	MOVQ src+8(FP), SI
	MOVQ n+16(FP), CX
	MOVQ SI, BX
	MOVE_AHEAD(FETCH)
	RET

// func settledTicks() int64
TEXT ·settledTicks(SB), NOSPLIT, $0-8
	MFENCE
	LFENCE
	RDTSC
	LFENCE
	SHLQ $32, DX
	ORQ  DX, AX
	MOVQ AX, ret+0(FP)
	RET
