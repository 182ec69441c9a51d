#include "go_asm.h"
#include "textflag.h"

// func Pause()
TEXT ·Pause(SB), NOSPLIT, $0-0
	PAUSE
	RET

// func PrefetchWrite(p *byte, n int)
TEXT ·PrefetchWrite(SB), NOSPLIT, $0-16
	MOVQ  p+0(FP), AX
	MOVQ  n+8(FP), CX
	TESTQ CX, CX
	JLE   done
	ADDQ  AX, CX
	ANDQ  $-const_lineSize, AX

line:
	// PREFETCHW (AX), which the assembler lacks. Before Broadwell it is a no-op.
	BYTE $0x0f; BYTE $0x0d; BYTE $0x08
	ADDQ $const_lineSize, AX
	CMPQ AX, CX
	JB   line

done:
	RET
