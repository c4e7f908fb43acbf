/* Moves a vCPU's system and vector registers. C would not pair the loads and stores, or touch vectors. */
#include "arch/macros.inc"
#include "arch/registers.h"
#include <context.h>

/* In struct optional_registers. */
#define HAS_VDISR_BIT 0
#define HAS_TPIDR2_BIT 8

.macro save first, second
	mrs	x1, \first
	mrs	x2, \second
	stp	x1, x2, [x0], #16
.endm

.macro load first, second
	ldp	x1, x2, [x0], #16
	msr	\first, x1
	msr	\second, x2
.endm

/* In the order of struct system_registers. A timer's deadline is loaded before its control. */
.macro move_system_registers move
	\move	ttbr0_el1, ttbr1_el1
	\move	mair_el1, amair_el1
	\move	contextidr_el1, cpacr_el1
	\move	vbar_el1, csselr_el1
	\move	esr_el1, far_el1
	\move	afsr0_el1, afsr1_el1
	\move	elr_el1, spsr_el1
	\move	sp_el0, sp_el1
	\move	tpidr_el0, tpidrro_el0
	\move	tpidr_el1, par_el1
	\move	fpcr, fpsr
	\move	cntv_cval_el0, cntv_ctl_el0
	\move	cntp_cval_el0, cntp_ctl_el0
.endm

.macro move_vectors move
	\move	{v0.2d - v3.2d}, [x0], #64
	\move	{v4.2d - v7.2d}, [x0], #64
	\move	{v8.2d - v11.2d}, [x0], #64
	\move	{v12.2d - v15.2d}, [x0], #64
	\move	{v16.2d - v19.2d}, [x0], #64
	\move	{v20.2d - v23.2d}, [x0], #64
	\move	{v24.2d - v27.2d}, [x0], #64
	\move	{v28.2d - v31.2d}, [x0], #64
.endm

	.arch	armv8-a+fp+simd

/* void arch_save_registers(struct system_registers *registers): the vectors and the optional ones follow them. */
routine arch_save_registers
	keep_par_apart
	save	sctlr_el1, tcr_el1
	move_system_registers save
	keep_par_apart
	/* Early, so that the GIC has seen the lines fall by the time the next partition runs. */
	msr	cntv_ctl_el0, xzr
	msr	cntp_ctl_el0, xzr
	isb
	mrs	x1, cntkctl_el1
	str	x1, [x0], #16
	move_vectors st1
	ldr	w3, optional_registers
	tbz	w3, #HAS_VDISR_BIT, 1f
	mrs	x1, VDISR_EL2
1:	tbz	w3, #HAS_TPIDR2_BIT, 2f
	mrs	x2, TPIDR2_EL0
2:	stp	x1, x2, [x0]		/* the place of one that is absent is never read */
	ret

/*
 * void arch_load_registers(const struct system_registers *registers, uint64_t vttbr)
 *
 * A speculated AT instruction may fill the TLB from a half-loaded translation regime (Cortex-A53
 * erratum 1530924, and others in docs/errata.md). So stage 1 is on, with its walks off, until all else is in.
 */
routine arch_load_registers
	ldp	x3, x4, [x0], #16
	dsb	nsh			/* walks under the old regime are over */
	mrs	x2, tcr_el1
	orr	x2, x2, #TCR_EPD0
	orr	x2, x2, #TCR_EPD1
	msr	tcr_el1, x2
	isb
	orr	x2, x3, #SCTLR_M
	msr	sctlr_el1, x2
	isb
	msr	vttbr_el2, x1
	move_system_registers load
	ldr	x1, [x0], #16
	msr	cntkctl_el1, x1
	move_vectors ld1
	ldp	x1, x2, [x0]
	ldr	w0, optional_registers
	tbz	w0, #HAS_VDISR_BIT, 1f
	msr	VDISR_EL2, x1
1:	tbz	w0, #HAS_TPIDR2_BIT, 2f
	msr	TPIDR2_EL0, x2
2:	isb
	msr	sctlr_el1, x3
	isb
	msr	tcr_el1, x4
	isb
	clrex
	ret

	.section .note.GNU-stack, "", %progbits
