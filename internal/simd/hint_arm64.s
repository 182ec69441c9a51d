#include "go_asm.h"
#include "textflag.h"

// func Pause()
TEXT ·Pause(SB), NOSPLIT, $0-0
	// YIELD is a no-op on cores with one thread; ISB does delay.
	ISB $15
	RET

// EACH_LINE prefetches each line that holds one of the R1 bytes at R0.
#define EACH_LINE(KIND) \
	CMP  $0, R1               \
	BLE  done                 \
	ADD  R0, R1               \
	AND  $-const_lineSize, R0 \
line:                         \
	PRFM (R0), KIND           \
	ADD  $const_lineSize, R0  \
	CMP  R1, R0               \
	BLO  line                 \
done:

// func PrefetchWrite(p *byte, n int)
TEXT ·PrefetchWrite(SB), NOSPLIT, $0-16
	MOVD p+0(FP), R0
	MOVD n+8(FP), R1
	EACH_LINE(PSTL1KEEP)
	RET

// func PrefetchRead(p *byte, n int)
TEXT ·PrefetchRead(SB), NOSPLIT, $0-16
	MOVD p+0(FP), R0
	MOVD n+8(FP), R1
	EACH_LINE(PLDL1KEEP)
	RET
