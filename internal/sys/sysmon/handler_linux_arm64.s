#include "go_asm.h"
#include "textflag.h"

// The place of the interrupted instruction's address in a ucontext_t.
#define CONTEXT_PC 440

// func handlerAddress() uintptr
TEXT ·handlerAddress(SB), NOSPLIT, $0-8
	MOVD $·handler(SB), R0
	MOVD R0, ret+0(FP)
	RET

// R0, R1 and R2 hold the signal, its siginfo_t and the ucontext_t. Returning from a signal restores every register.
TEXT ·handler(SB), NOSPLIT|NOFRAME|TOPFRAME, $0-0
	MOVD $·current(SB), R9
	MOVD R0, R10
	MOVD $const_sysGettid, R8
	SVC
	MOVD order_tid(R9), R11
	CMP  R0, R11
	BEQ  ours
	MOVD R10, R0
	MOVD order_next(R9), R16
	JMP  (R16)

ours:
	MOVD CONTEXT_PC(R2), R0
	MOVD order_pc(R9), R11
	CMP  R0, R11
	BNE  awake
	JMP  obey<>(SB)

awake:
	MOVD $const_missed, R0
	ADD  $order_outcome, R9
	STLR R0, (R9)
	RET

// Unlike handler, this has a frame, which keeps the link register.
TEXT obey<>(SB), NOSPLIT|TOPFRAME, $0-0
	CALL ·isolate(SB)
	MOVD $const_sysPrctl, R8
	MOVD $const_setTimerSlack, R0
	MOVD $const_slackNanos, R1
	SVC
	MOVD $const_obeyed, R0
	MOVD $·current+order_outcome(SB), R9
	STLR R0, (R9)
	RET
