/*
 * The ways into the kernel from a guest. While a guest runs, SP points at its context, so
 * that registers can be saved at once. The kernel keeps nothing on its own stack between entries.
 */
#include "arch/macros.inc"
#include "arch/registers.h"
#include <psci_functions.h>
#include <board.h>
#include <config_layout.h>
#include <context.h>
#include <gic_registers.h>
#include <partita/abi.h>
#include <wcet.h>

#define SMCCC_64_BIT 30
#define NZCV_C 2

/* In an enum port_answer. */
#define PORT_PAUSED_BIT 0
#define PORT_DECLINED_BIT 1

/* kernel.ld gives it its place, and fails if the one before has outgrown its own. */
.macro vector number
	.section .text.vector_\number, "ax"
	.if \number == 0
	.balign	0x800
	.endif
.endm

/* Moves to the kernel's stack, with the vCPU or its core in x0. */
.macro move_to_stack with
	.ifc \with, core
	ldr	x0, [sp, #VCPU_CORE]
	.else
	mov	x0, sp
	.endif
	ldr	x6, [sp, #CONTEXT_KERNEL_STACK]
	mov	sp, x6
.endm

.macro leave_for function, with
	move_to_stack \with
	b	\function
.endm

/* From the even register given. */
.macro save_from first
	move_pairs stp, \first, 29
	mrs	x6, elr_el2
	stp	x30, x6, [sp, #CONTEXT_X(30)]
	mrs	x6, spsr_el2
	str	x6, [sp, #CONTEXT_PSTATE]
.endm

.macro guest_synchronous
	stp	x4, x5, [sp, #CONTEXT_X(4)]
	mrs	x4, esr_el2
	ldr	w5, [sp, #CONTEXT_QUICK_SYNDROME]
	cmp	w4, w5
	b.ne	trap

	/* A PSCI function whose answer is a constant needs nothing more saved. */
	tbnz	w0, #SMCCC_64_BIT, quick_call	/* as all of ours are */
	mov	w5, #PSCI_BASE
	sub	w4, w0, w5
	cmp	w4, #PSCI_FUNCTION_COUNT
	b.hs	call
	adr	x5, psci_constant_answers
	and	w4, w4, #PSCI_FUNCTION_COUNT - 1	/* also when the branch is mispredicted */
	ldr	w4, [x5, w4, uxtw #2]
	cbz	w4, call
	mov	w0, w4
	ldp	x4, x5, [sp, #CONTEXT_X(4)]
	return_to_guest
.endm

/* Looks up the INTID in the register given, and leaves its direct entry in x1. */
.macro find_direct_entry intid
	add	x1, sp, \intid, lsl #1
	ldrh	w1, [x1, #CONTEXT_VIRQ_OF]
	add	x1, sp, x1, lsl #3
	ldr	x1, [x1, #CONTEXT_DIRECT_ENTRY]
.endm

/* The common interrupt goes straight into list register 0, mapped to the physical one. */
#if BOARD_GIC_VERSION == 2
.macro move_address register, address
	movz	\register, #(\address >> 16) & 0xffff, lsl #16
	.if \address & 0xffff
	movk	\register, #\address & 0xffff
	.endif
	.if \address >> 32
	movk	\register, #\address >> 32, lsl #32
	.endif
.endm

.macro guest_interrupt
	stp	x0, x1, [sp, #CONTEXT_X(0)]
	stp	x2, x3, [sp, #CONTEXT_X(2)]
	move_address x2, BOARD_GICH_ADDRESS
	move_address x3, BOARD_GICC_ADDRESS
	WCET_DEVICE()
	ldr	w0, [x2, #GICH_ELRSR]
	ldr	x1, [sp, #CONTEXT_DIRECT_LISTS]
	tst	x0, x1
	WCET_DEVICE()
	ldr	w0, [x3, #GICC_IAR]
	b.eq	1f
	and	x1, x0, #0x3ff			/* without an SGI's sender */
	find_direct_entry x1
	cbz	x1, 1f
	WCET_POINT(direct_delivery)
	WCET_DEVICE()
	str	w1, [x2, #GICH_LR]
	WCET_DEVICE()
	str	w0, [x3, #GICC_EOIR]
	dsb	sy				/* both, before the guest can end the interrupt */
	ldp	x2, x3, [sp, #CONTEXT_X(2)]
	ldp	x0, x1, [sp, #CONTEXT_X(0)]
	return_to_guest
1:	ldp	x2, x3, [sp, #CONTEXT_X(2)]
	b	interrupt
.endm
#else
.macro guest_interrupt
	stp	x0, x1, [sp, #CONTEXT_X(0)]
	mrs	x0, ich_elrsr_el2
	ldr	x1, [sp, #CONTEXT_DIRECT_LISTS]
	tst	x0, x1
	mrs	x0, icc_iar1_el1
	b.eq	interrupt
	find_direct_entry x0
	cbz	x1, interrupt
	WCET_POINT(direct_delivery)
	msr	ich_lr0_el2, x1
	msr	icc_eoir1_el1, x0
	ldp	x0, x1, [sp, #CONTEXT_X(0)]
	return_to_guest
.endm
#endif

/*
 * A vector has room for 32 instructions. Where it needs one, a short routine lies behind it. kernel.ld puts
 * others there too, and the next vector then has a label, so that a listing shows where they end.
 */
	vector	0			/* from EL2 */
function vectors
	b	kernel_fault

/* SP may be anything here, so take this core's stack afresh. */
kernel_fault:
	WCET_EXEMPT(kernel_fault)
	mrs	x0, tpidr_el2
	mov	sp, x0
	b	entry_kernel_fault

	vector	1
vector_1:
	b	kernel_fault

	vector	2
vector_2:
	b	kernel_fault

	vector	3
vector_3:
	b	kernel_fault

/* With the syndrome in x4. */
trap:
	move_pairs stp, 0, 3
	save_from 6
	mov	x1, x4
	leave_for entry_trap, vcpu

	vector	4
	b	kernel_fault

/* With the acknowledged INTID in x0. */
interrupt:
	save_from 2
	mov	x1, x0
#if BOARD_GIC_VERSION == 2
	leave_for dispatch_interrupt, core
#else
	/* The kernel's timer begins most switches, which have no time for a second function's frame. */
	move_to_stack core
	cmp	w1, #BOARD_INTID_HYPERVISOR_TIMER
	b.ne	dispatch_interrupt
	dsb	sy			/* as gic_drop_priority and gic_deactivate do */
	msr	icc_eoir1_el1, x1
	isb
	msr	icc_dir_el1, x1
	b	dispatch
#endif

	vector	5
	b	kernel_fault

/* With an enum port_answer in w0, and all that quick_call saves in the context. */
unfinished_call:
	mrs	x6, elr_el2
	tbz	w0, #PORT_PAUSED_BIT, 1f
	sub	x6, x6, #INSTRUCTION_SIZE
	msr	elr_el2, x6
	b	return_from_call
1:	move_pairs stp, 12, 27
	str	x28, [sp, #CONTEXT_X(28)]
	mrs	x7, spsr_el2
	stp	x6, x7, [sp, #CONTEXT_PC]
	tbnz	w0, #PORT_DECLINED_BIT, saved_call
	leave_for dispatch, core

	vector	6
	b	kernel_fault

/*
 * A port call that comes in time first tries the short way. C keeps x19 to x29, and is built never to use x12
 * to x18. So that way saves only the rest, and x29, in which it keeps the context.
 */
#if BOARD_MISREADS_COUNTER || BOARD_HAS_ERRATUM_1508412 || defined(COMPILER_USES_X16_X17)
	.text				/* it outgrows its place */
#endif
quick_call:
	WCET_POINT(quick_call_look)
	isb				/* or the counter may be read early */
	.if	BOARD_MISREADS_COUNTER
	str	x6, [sp, #CONTEXT_X(6)]
	.endif
	READ_COUNTER_SAFELY(x4, x5, x6)
	.if	BOARD_MISREADS_COUNTER
	ldr	x6, [sp, #CONTEXT_X(6)]
	.endif
	ldr	x5, [sp, #CONTEXT_LAST_PIECE]
	cmp	x4, x5
	mov	w5, #PART_CALL_BASE
	sub	w4, w0, w5
	ccmp	w4, #CONFIG_PORT_CALLS, #NZCV_C, lo
	b.hs	call
	WCET_POINT(quick_call_fits)
	move_pairs stp, 0, 3
	move_pairs stp, 6, 11
	stp	x29, x30, [sp, #CONTEXT_X(29)]
	mov	x29, sp
	ldr	x5, [sp, #CONTEXT_KERNEL_STACK]
	mov	sp, x5
	mov	x0, x29
#ifdef COMPILER_USES_X16_X17
	stp	x16, x17, [x29, #CONTEXT_X(16)]
	bl	port_call_at_once
	ldp	x16, x17, [x29, #CONTEXT_X(16)]
#else
	bl	port_call_at_once
#endif
	mov	sp, x29
	cbnz	w0, unfinished_call
return_from_call:
	ldp	x29, x30, [sp, #CONTEXT_X(29)]
	move_pairs ldp, 0, 11
	return_to_guest

	vector	7			/* an SError at EL2, which only machine_take_error unmasks */
	mrs	x0, spsr_el2		/* masked again, in case it stays asserted */
	orr	x0, x0, #PSTATE_A
	msr	spsr_el2, x0
	eret
	dsb	nsh			/* never executed, as in return_to_guest */
	isb

/* With only x4 and x5 saved. */
call:
	move_pairs stp, 0, 3
	save_from 6
saved_call:
	leave_for entry_call, vcpu

	vector	8			/* from AArch64 */
guest_vectors:
	guest_synchronous
	vector	9
	guest_interrupt
	vector	10			/* FIQ: the kernel enables no Group 0 interrupt */
	b	kernel_fault
	vector	11
guest_error:
	save_from 0
	leave_for entry_guest_error, vcpu

	vector	12			/* from AArch32 at EL0 */
	guest_synchronous
	vector	13
vector_13:
	guest_interrupt
	vector	14
vector_14:
	b	kernel_fault
	vector	15
vector_15:
	b	guest_error

	.section .note.GNU-stack, "", %progbits
