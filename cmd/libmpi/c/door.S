/*
 * Switches between the program's stack and Go's: see package door. The first argument is the struct door, which lies at the
 * top of a stack of its own. The registers that C must keep are saved on the program's stack, where an unwinder finds them.
 *
 *   void door_open(struct door *, void serve(struct door *));   runs serve on the door's stack, until that leaves or returns
 *   void door_enter(struct door *);                             goes on where Go left
 *   door_park, door_leave                                       Go calls the one first, and later jumps to the other
 *   void door_call_out(struct door *, void run(void *), void *);  runs a function on the program's stack, in the midst of a call
 */

/* The offsets in struct door, which entry.c checks. */
#define C_STACK 16
#define GO_SP 24
#define GO_FP 32
#define GO_G 40
#define GO_PC 48

#define FUNCTION(name) .globl name; .hidden name; .type name, %function; .balign 16; name: .cfi_startproc
#define END(name) .cfi_endproc; .size name, . - name

	.text

#if defined(__x86_64__)

#define SAVED_BYTES 56 /* with the return address */

	.macro describe_saved
	.cfi_offset rbp, -16; .cfi_offset rbx, -24; .cfi_offset r12, -32; .cfi_offset r13, -40; .cfi_offset r14, -48; .cfi_offset r15, -56
	.endm

	.macro save_c
	push %rbp; push %rbx; push %r12; push %r13; push %r14; push %r15
	.cfi_def_cfa_offset SAVED_BYTES
	describe_saved
	mov %rsp, C_STACK(%rdi)
	.endm

FUNCTION(door_open)
	save_c
	mov %rdi, %rsp
	/* The caller is whoever has entered last: its frame ends at *(rsp + C_STACK) + SAVED_BYTES. */
	.cfi_escape 0x0f, 5, 0x77, C_STACK, 0x06, 0x23, SAVED_BYTES
	call *%rsi
	mov %rsp, %rdi
	jmp .Lrestore_c
END(door_open)

FUNCTION(door_enter)
	save_c
	.cfi_undefined rip
	mov GO_SP(%rdi), %rsp
	mov GO_FP(%rdi), %rbp
	mov GO_G(%rdi), %r14
	pxor %xmm15, %xmm15
	jmp *GO_PC(%rdi)
END(door_enter)

FUNCTION(door_park)
	.cfi_undefined rip
	pop GO_PC(%rdi)
	mov %r14, GO_G(%rdi)
	jmp door_leave
END(door_park)

FUNCTION(door_leave)
	.cfi_undefined rip
	mov %rsp, GO_SP(%rdi)
	mov %rbp, GO_FP(%rdi)
.Lrestore_c:
	mov C_STACK(%rdi), %rsp
	pop %r15; pop %r14; pop %r13; pop %r12; pop %rbx; pop %rbp
	ret
END(door_leave)

FUNCTION(door_call_out)
	push %rbp
	.cfi_def_cfa_offset 16
	.cfi_offset rbp, -16
	mov %rsp, %rbp
	.cfi_def_cfa_register rbp
	mov C_STACK(%rdi), %rsp
	and $-16, %rsp
	mov %rdx, %rdi
	call *%rsi
	leave
	.cfi_def_cfa rsp, 8
	ret
END(door_call_out)

#elif defined(__aarch64__)

#define SAVED_BYTES 160

	.macro pairs operation
	\operation x29, x30, [sp]
	\operation x19, x20, [sp, 16]; \operation x21, x22, [sp, 32]; \operation x23, x24, [sp, 48]
	\operation x25, x26, [sp, 64]; \operation x27, x28, [sp, 80]
	\operation d8, d9, [sp, 96]; \operation d10, d11, [sp, 112]; \operation d12, d13, [sp, 128]; \operation d14, d15, [sp, 144]
	.endm

	.macro save_c
	sub sp, sp, SAVED_BYTES
	.cfi_def_cfa_offset SAVED_BYTES
	pairs stp
	.cfi_offset x29, -SAVED_BYTES
	.cfi_offset x30, 8 - SAVED_BYTES
	mov x9, sp
	str x9, [x0, C_STACK]
	.endm

FUNCTION(door_open)
	save_c
	mov sp, x0
	mov x29, x0
	/* The caller is whoever has entered last: its frame ends at *(x29 + C_STACK) + SAVED_BYTES. */
	.cfi_escape 0x0f, 6, 0x8d, C_STACK, 0x06, 0x23, SAVED_BYTES, 1
	blr x1
	mov x0, sp
	b .Lrestore_c
END(door_open)

FUNCTION(door_enter)
	save_c
	.cfi_undefined x30
	ldp x9, x29, [x0, GO_SP]
	ldp x28, x1, [x0, GO_G]
	mov sp, x9
	br x1
END(door_enter)

FUNCTION(door_park)
	.cfi_undefined x30
	stp x28, x30, [x0, GO_G]
	b door_leave
END(door_park)

FUNCTION(door_leave)
	.cfi_undefined x30
	mov x9, sp
	stp x9, x29, [x0, GO_SP]
.Lrestore_c:
	ldr x9, [x0, C_STACK]
	mov sp, x9
	pairs ldp
	add sp, sp, SAVED_BYTES
	ret
END(door_leave)

FUNCTION(door_call_out)
	stp x29, x30, [sp, -16]!
	.cfi_def_cfa_offset 16
	.cfi_offset x29, -16
	.cfi_offset x30, -8
	mov x29, sp
	.cfi_def_cfa_register x29
	ldr x9, [x0, C_STACK]
	mov sp, x9
	mov x0, x2
	blr x1
	mov sp, x29
	ldp x29, x30, [sp], 16
	.cfi_def_cfa sp, 0
	ret
END(door_call_out)

#endif

	.section .note.GNU-stack, "", %progbits
