/* The ways back to a guest, and the wait for an exact tick. */
#include "arch/macros.inc"
#include "arch/registers.h"
#include <config_layout.h>
#include <context.h>
#include <wcet.h>

/* All but x0 and x1, from the context at SP. */
.macro restore_most
	ldp	x30, x2, [sp, #CONTEXT_X(30)]
	ldr	x3, [sp, #CONTEXT_PSTATE]
	msr	elr_el2, x2
	msr	spsr_el2, x3
	move_pairs ldp, 2, 29
.endm

/*
 * Waits for the tick in x1, and goes to \late if it has passed. A turn of the loop is four
 * instructions, and the NOPs make up for where in a turn the tick fell. Without them, a counter as
 * quick as the core would show the next partition how the previous one ended its slot.
 */
.macro spin_until late
	READ_COUNTER_SAFELY(x0, x2, x3)
	cmp	x0, x1
	WCET_POINT(tick_compared)
	b.hs	\late
1:	isb
	WCET_POINT(tick_awaited)
	mrs	x0, cntpct_el0
	subs	x0, x0, x1
	b.lo	1b
	tbnz	x0, #0, 2f
	nop
2:	tbnz	x0, #1, 3f
	nop
	nop
3:	.if	BOARD_MISREADS_COUNTER		/* the loop may have ended on a misreading */
	READ_COUNTER_SAFELY(x0, x2, x3)
	cmp	x0, x1
	b.lo	1b
	.endif
.endm

/* void machine_enter(const struct context *context) */
routine machine_enter
	mov	sp, x0
	restore_most
	ldp	x0, x1, [sp, #CONTEXT_X(0)]
	return_to_guest

/* bool machine_spin_until(uint64_t tick) */
routine machine_spin_until
	mov	x1, x0
	spin_until 4f
	mov	w0, #1
	ret
4:	mov	w0, #0
	ret

.macro enter_at timed
	mov	sp, x0
	restore_most
	spin_until 5f
4:	.if \timed
	ldr	x1, [sp, #CONTEXT_ENTRY_TIME]
	READ_COUNTER_SAFELY(x0, x2, x3)
	str	x0, [x1]
	.endif
	.if	BOARD_MISREADS_COUNTER
	ldp	x2, x3, [sp, #CONTEXT_X(2)]
	.endif
	ldp	x0, x1, [sp, #CONTEXT_X(0)]
	return_to_guest
5:	ldr	x0, [sp, #CONTEXT_LATE_ENTRIES]
	add	x0, x0, #1
	str	x0, [sp, #CONTEXT_LATE_ENTRIES]
	b	4b
.endm

/* void machine_enter_at(struct context *context, uint64_t tick) */
routine machine_enter_at
	enter_at 0

/* void machine_enter_timed(struct context *context, uint64_t tick) */
routine machine_enter_timed
	enter_at 1

	.section .stacks, "aw", %nobits
	.balign	CACHE_LINE
	.global	kernel_stacks
kernel_stacks:
	.space	CONFIG_MAX_CORES * KERNEL_STACK_SIZE

	.section .note.GNU-stack, "", %progbits
