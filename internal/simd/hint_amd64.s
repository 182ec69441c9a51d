#include "go_asm.h"
#include "textflag.h"

// func Pause()
TEXT ·Pause(SB), NOSPLIT, $0-0
	PAUSE
	RET

// EACH_LINE applies PREFETCH to each line that holds one of the CX bytes at AX.
#define EACH_LINE(PREFETCH) \
	TESTQ CX, CX               \
	JLE   done                 \
	ADDQ  AX, CX               \
	ANDQ  $-const_lineSize, AX \
line:                          \
	PREFETCH                   \
	ADDQ  $const_lineSize, AX  \
	CMPQ  AX, CX               \
	JB    line                 \
done:

// PREFETCHW (AX), which the assembler lacks. Before Broadwell it is a no-op.
#define CLAIM BYTE $0x0f; BYTE $0x0d; BYTE $0x08
#define FETCH PREFETCHT0 (AX)

// func PrefetchWrite(p *byte, n int)
TEXT ·PrefetchWrite(SB), NOSPLIT, $0-16
	MOVQ p+0(FP), AX
	MOVQ n+8(FP), CX
	EACH_LINE(CLAIM)
	RET

// func PrefetchRead(p *byte, n int)
TEXT ·PrefetchRead(SB), NOSPLIT, $0-16
	MOVQ p+0(FP), AX
	MOVQ n+8(FP), CX
	EACH_LINE(FETCH)
	RET
