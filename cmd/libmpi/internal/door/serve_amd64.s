#include "funcdata.h"

// Calls the func() in DX, as Go does. R14 and X15 are as Go's ABI wants them throughout.
#define CALL_FUNC MOVQ (DX), AX; CALL AX

TEXT ·serve(SB), 0, $0-40
	NO_LOCAL_POINTERS
	MOVQ enter+16(FP), DX
	CALL_FUNC
	MOVQ d+0(FP), DI
	MOVQ 0(DI), AX // Door.Park
	CALL AX

	// Each call comes in here.
	MOVQ exit+24(FP), DX
	CALL_FUNC
	MOVQ closed+8(FP), AX
	CMPB (AX), $0
	JNE  done
	MOVQ run+32(FP), DX
	CALL_FUNC
	MOVQ enter+16(FP), DX
	CALL_FUNC
	MOVQ d+0(FP), DI
	MOVQ 8(DI), AX // Door.Leave
	JMP  AX

done:
	RET
