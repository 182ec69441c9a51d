#include "go_asm.h"
#include "textflag.h"

// The place of the interrupted instruction's address in a ucontext_t.
#define CONTEXT_PC 168

// func handlerAddress() uintptr
TEXT ·handlerAddress(SB), NOSPLIT, $0-8
	LEAQ ·handler(SB), AX
	MOVQ AX, ret+0(FP)
	RET

// DI, SI and DX hold the signal, its siginfo_t and the ucontext_t. Returning from a signal restores every register.
TEXT ·handler(SB), NOSPLIT|NOFRAME|TOPFRAME, $0-0
	MOVQ $const_sysGettid, AX
	SYSCALL
	CMPQ AX, ·current+order_tid(SB)
	JEQ  ours
	MOVQ ·current+order_next(SB), AX
	JMP  AX

ours:
	MOVQ CONTEXT_PC(DX), AX
	CMPQ AX, ·current+order_pc(SB)
	JEQ  asleep
	MOVQ $const_missed, ·current+order_outcome(SB)
	RET

asleep:
	CALL ·isolate(SB)
	MOVQ $const_sysPrctl, AX
	MOVQ $const_setTimerSlack, DI
	MOVQ $const_slackNanos, SI
	SYSCALL
	MOVQ $const_obeyed, ·current+order_outcome(SB)
	RET
