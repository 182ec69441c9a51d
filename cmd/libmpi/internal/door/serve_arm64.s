#include "funcdata.h"

// Calls a func(), as Go does.
#define CALL_FUNC(f) MOVD f, R26; MOVD (R26), R0; CALL (R0)

TEXT ·serve(SB), 0, $8-40
	NO_LOCAL_POINTERS
	CALL_FUNC(enter+16(FP))
	MOVD d+0(FP), R0
	MOVD 0(R0), R1 // Door.Park
	CALL (R1)

	// Each call comes in here.
	CALL_FUNC(exit+24(FP))
	MOVD  closed+8(FP), R0
	MOVBU (R0), R0
	CBNZ  R0, done
	CALL_FUNC(run+32(FP))
	CALL_FUNC(enter+16(FP))
	MOVD  d+0(FP), R0
	MOVD  8(R0), R1 // Door.Leave
	JMP   (R1)

done:
	RET
