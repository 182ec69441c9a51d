#include "funcdata.h"

// Calls the func() in R26, as Go does.
#define CALL_FUNC MOVD (R26), R0; CALL (R0)

TEXT ·serve(SB), 0, $8-40
	NO_LOCAL_POINTERS
	MOVD enter+16(FP), R26
	CALL_FUNC
	MOVD d+0(FP), R0
	MOVD 0(R0), R1 // Door.Park
	CALL (R1)

	// Each call comes in here.
	MOVD exit+24(FP), R26
	CALL_FUNC
	MOVD  closed+8(FP), R0
	MOVBU (R0), R0
	CBNZ  R0, done
	MOVD run+32(FP), R26
	CALL_FUNC
	MOVD enter+16(FP), R26
	CALL_FUNC
	MOVD  d+0(FP), R0
	MOVD  8(R0), R1 // Door.Leave
	JMP   (R1)

done:
	RET
