/*
 * Vectors that undo what a guest has taught the branch predictor, before the kernel's first branch.
 * speculation.c picks a table for each core. Each vector then goes on in its namesake in vectors.S.
 */
#include "arch/macros.inc"
#include "arch/registers.h"
#include <board.h>
#include <context.h>
#include <wcet.h>

#define VECTOR_SIZE 0x80
#define FIRST_FROM_A_GUEST 8

/* From version 1.1 of the calling convention, the firmware keeps all the other registers. */
.macro call_firmware
	stp	x0, x1, [sp, #CONTEXT_X(0)]
	stp	x2, x3, [sp, #CONTEXT_X(2)]
	ldr	w0, firmware_workaround
	WCET_POINT(workaround)
	smc	#0
	ldp	x2, x3, [sp, #CONTEXT_X(2)]
	ldp	x0, x1, [sp, #CONTEXT_X(0)]
.endm

/* What the firmware would do on a Cortex-A57 or A72. The kernel's code is mapped at its physical address. */
.macro toggle_mmu
	str	x0, [sp, #CONTEXT_X(0)]
	mrs	x0, sctlr_el2
	bic	x0, x0, #SCTLR_M
	msr	sctlr_el2, x0
	isb
	orr	x0, x0, #SCTLR_M
	msr	sctlr_el2, x0
	isb
	ldr	x0, [sp, #CONTEXT_X(0)]
.endm

/* Taken branches of our own push the guest's out of the history. */
.macro overwrite_history
	.if	BOARD_HISTORY_TURNS	/* with none, its table is never chosen */
	str	x0, [sp, #CONTEXT_X(0)]
	mov	x0, #BOARD_HISTORY_TURNS
	WCET_POINT(history_turn)
1:	b	2f
2:	subs	x0, x0, #1
	b.ne	1b
	ldr	x0, [sp, #CONTEXT_X(0)]
	.endif
.endm

.macro vectors_with defence, name
	.balign	0x800
function \name
	.irp	number, 0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15
	.org	\name + VECTOR_SIZE * \number
	.if	\number >= FIRST_FROM_A_GUEST
	\defence
	dsb	nsh			/* nothing runs ahead of the defence */
	isb
	.endif
	b	vectors + VECTOR_SIZE * \number
	.endr
.endm

	.section .text.vectors, "ax"
#if BOARD_TOGGLES_MMU
	vectors_with toggle_mmu, firmware_vectors
#else
	vectors_with call_firmware, firmware_vectors
#endif
	vectors_with overwrite_history, loop_vectors

	.section .note.GNU-stack, "", %progbits
