#include "funcdata.h"

// Calls a func(), as Go does. R14 and X15 are as Go's ABI wants them throughout.
#define CALL_FUNC(f) MOVQ f, DX; MOVQ (DX), AX; CALL AX

TEXT ·serve(SB), 0, $0-40
	NO_LOCAL_POINTERS
	CALL_FUNC(enter+16(FP))
	MOVQ d+0(FP), DI
	MOVQ 0(DI), AX // Door.Park
	CALL AX

	// Each call comes in here.
	CALL_FUNC(exit+24(FP))
	MOVQ closed+8(FP), AX
	CMPB (AX), $0
	JNE  done
	CALL_FUNC(run+32(FP))
	CALL_FUNC(enter+16(FP))
	MOVQ d+0(FP), DI
	MOVQ 8(DI), AX // Door.Leave
	JMP  AX

done:
	RET
