/*
 * Tells unwinders how to get through Go's code, for which Go writes no .eh_frame. So a backtrace from a crash
 * inside a call, or a profiler's sample, reaches the program's own lines.
 *
 * Every function of Go's that calls another keeps a frame pointer, and the chain leads back to the C stack. So
 * one rule serves for all of it. The format is that of the Linux Standard Base, "Exception Frames".
 */

#if defined(__x86_64__)
#define FRAME_POINTER 6
#define RETURN_ADDRESS 16
#elif defined(__aarch64__)
#define FRAME_POINTER 29
#define RETURN_ADDRESS 30
#endif

#define PC_RELATIVE_4_BYTES 0x1b
#define DEF_CFA_EXPRESSION 0x0f
#define SAVED(register) (0x80 + register)
#define OP_DEREF 0x06
#define OP_PLUS 0x22
#define OP_SHL 0x24
#define OP_EQ 0x29
#define OP_LITERAL(n) (0x30 + n)
#define OP_FRAME_POINTER_PLUS (0x70 + FRAME_POINTER)

	.section .eh_frame, "a", %progbits
	.balign 8
.Lcommon:
	.long 2f - 1f
1:	.long 0
	.byte 1
	.asciz "zPR"
	.uleb128 1
	.sleb128 -8
	.byte RETURN_ADDRESS
	.uleb128 6
	.byte PC_RELATIVE_4_BYTES
	.long stop_exception - .
	.byte PC_RELATIVE_4_BYTES
	/* The frame ends at fp + 16, or 8 further if *fp == fp + 8: on amd64 the way in from C saves the frame pointer twice. */
	.byte DEF_CFA_EXPRESSION, 4f - 3f
3:	.byte OP_FRAME_POINTER_PLUS, 0, OP_DEREF, OP_FRAME_POINTER_PLUS, 8, OP_EQ, OP_LITERAL(3), OP_SHL
	.byte OP_FRAME_POINTER_PLUS, 16, OP_PLUS
4:
	.byte SAVED(RETURN_ADDRESS), 1
	.byte SAVED(FRAME_POINTER), 2
	.balign 8, 0
2:
	.long 2f - 1f
1:	.long 1b - .Lcommon
	.long go_text - .
	.long GO_TEXT_SIZE
	.uleb128 0
	.balign 8, 0
2:

	.section .note.GNU-stack, "", %progbits
