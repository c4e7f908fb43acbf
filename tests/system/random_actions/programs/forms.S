/* Tables of single instructions, as QEMU would be slow to run code that is written as it goes. */
#define STACK_SIZE_SHIFT 12

.macro form instruction:vararg
	\instruction
	ret
.endm

.macro jump_by index
	adr	x4, 1f
	add	x4, x4, \index, lsl #3
	br	x4
1:
.endm

	.text
	.global	access_by, trap_by, delay, start_playing

access_by:
	jump_by	x2
	form	strb w1, [x0]
	form	strh w1, [x0]
	form	str w1, [x0]
	form	str x1, [x0]
	form	str wzr, [x0]
	form	ldrb w1, [x0]
	form	ldrh w1, [x0]
	form	ldr w1, [x0]
	form	ldr x1, [x0]
	form	ldr wzr, [x0]
	form	ldrsb w1, [x0]
	form	ldrsb x1, [x0]
	form	ldrsh w1, [x0]
	form	ldrsw x1, [x0]
	/* The processor describes none of the rest. */
	form	strb w1, [x0], #1
	form	str w1, [x0], #4
	form	str w1, [x0, #4]!
	form	str x1, [x0], #-8
	form	str wzr, [x0], #4
	form	ldrb w1, [x0], #1
	form	ldr w1, [x0, #4]!
	form	ldr x1, [x0], #8
	form	ldr wzr, [x0], #4
	form	ldrsb w1, [x0], #1
	form	ldrsh x1, [x0], #2
	form	ldrsw x1, [x0, #4]!
	form	stp w1, w1, [x0]
	form	stp w1, wzr, [x0], #8
	form	stp x1, x1, [x0, #16]!
	form	stnp w1, w1, [x0]
	form	ldp w1, w2, [x0]
	form	ldp w1, wzr, [x0, #-4]!
	form	ldp x1, x2, [x0], #16
	form	ldpsw x1, x2, [x0]
	form	ldnp w1, w2, [x0]
	form	.inst 0xb8004400	/* str w0, [x0], #4 */
	form	.inst 0x28810001	/* stp w1, w0, [x0], #8 */
	form	.inst 0x28810400	/* stp w0, w1, [x0], #8 */
	form	.inst 0xb8404400	/* ldr w0, [x0], #4 */
	form	stp w1, w1, [x0, #-4]
	form	ldr q0, [x0]
	form	str s0, [x0], #4
	form	ldxr w1, [x0]
	form	dc civac, x0
	form	dc zva, x0
	form	b by_this_stack
	form	b by_the_other_stack
	form	b big_endian
	form	b load_at_el0
	form	b pair_at_el0
	form	b load_in_aarch32

/* With interrupts masked, as a handler would have no stack. */
by_this_stack:
	msr	daifset, #3
	mov	x5, sp
	mov	sp, x0
	str	w1, [sp], #16
	mov	sp, x5
	ret

by_the_other_stack:
	msr	sp_el0, x0
	msr	spsel, #0
	ldr	w1, [sp], #16
	msr	spsel, #1
	ret

big_endian:
	msr	daifset, #3
	mrs	x5, sctlr_el1
	bic	x6, x5, #1		/* or the tables would be read in that order too */
	orr	x6, x6, #1 << 25
	msr	sctlr_el1, x6
	isb
	ldr	w1, [x0], #4
	b	start_playing

load_at_el0:
	adr	x1, 1f
	b	in_aarch64
1:	ldr	w1, [x0]
	svc	#0
pair_at_el0:
	adr	x1, 1f
	b	in_aarch64
1:	ldp	w1, w2, [x0]
	svc	#0
load_in_aarch32:
	adr	x1, 1f
	b	in_aarch32
1:	.inst	0xe5901000, 0xef000000	/* ldr r1, [r0]; svc #0 */

trap_by:
	jump_by	x1
	form	mrs x0, id_aa64pfr0_el1
	form	mrs x0, id_aa64mmfr1_el1
	form	mrs xzr, id_aa64isar1_el1
	form	mrs x0, actlr_el1
	form	msr actlr_el1, x0
	form	mrs x0, mdscr_el1
	form	msr mdscr_el1, x0
	form	mrs x0, pmcr_el0
	form	msr pmccfiltr_el0, x0
	form	mrs x0, s3_1_c11_c0_2	/* the implementer's own */
	form	msr s3_1_c15_c2_0, x0
	form	mrs x0, s3_0_c0_c7_7
	form	mrs x0, s3_0_c10_c4_7	/* LORID_EL1, which a later processor traps */
	form	b read_id_registers
	form	mrs x0, pmuserenr_el0
	form	msr pmintenclr_el1, x0
	form	mrs x0, pmevcntr0_el0
	form	dc cisw, x0
	form	dc isw, x0
	form	dc csw, x0
	form	dc cisw, xzr
	form	hvc #1
	form	smc #1
	form	b debug_at_el0
	form	b wait_at_el0
	form	b compute_in_aarch32
	form	b wait_in_aarch32
	form	b debug_in_aarch32

read_id_registers:
	.irp	crm, 1, 2, 3, 4, 5, 6, 7
	.irp	op2, 0, 1, 2, 3, 4, 5, 6, 7
	mrs	x0, s3_0_c0_c\crm\()_\op2
	.endr
	.endr
	ret

debug_at_el0:
	adr	x1, 1f
	b	in_aarch64
1:	mrs	x0, mdccsr_el0
	svc	#0
wait_at_el0:
	adr	x1, 1f
	b	in_aarch64
1:	wfi
	svc	#0
compute_in_aarch32:
	mov	x0, #500
	adr	x1, 1f
	b	in_aarch32
1:	.inst	0xe2500001, 0x1afffffd, 0xef000000 /* subs r0, r0, #1; bne 1b; svc #0 */
wait_in_aarch32:
	adr	x1, 1f
	b	in_aarch32
1:	.inst	0xe320f003, 0xef000000	/* wfi; svc #0 */
debug_in_aarch32:
	adr	x1, 1f
	b	in_aarch32
1:	.inst	0xee100e10, 0xef000000	/* mrc p14, 0, r0, c0, c0, 0; svc #0 */

/* At EL0, from x1. With the MMU off, as EL1 could not run what EL0 may. */
in_aarch32:
	mov	x2, #0x10
	b	1f
in_aarch64:
	mov	x2, #0
1:	msr	daifset, #3
	mrs	x3, sctlr_el1
	bic	x3, x3, #1
	orr	x3, x3, #1 << 16	/* WFI is not EL1's to trap */
	msr	sctlr_el1, x3
	msr	elr_el1, x1
	msr	spsr_el1, x2
	eret

delay:
	tbz	x0, #0, 1f
	nop
1:	subs	x0, x0, #2
	b.ge	1b
	ret

start_playing:
	msr	daifset, #3
	msr	spsel, #1
	mrs	x0, sctlr_el1
	bic	x0, x0, #1 << 25
	msr	sctlr_el1, x0
	adr	x0, vectors
	msr	vbar_el1, x0
	mov	x0, #3 << 20
	msr	cpacr_el1, x0
	isb
	mrs	x0, mpidr_el1
	and	x0, x0, #3
	adr	x1, stacks + (1 << STACK_SIZE_SHIFT)
	add	x1, x1, x0, lsl #STACK_SIZE_SHIFT
	mov	sp, x1
	b	play

/* An interrupt at EL1 has a handler. Any other exception drops what the vCPU was doing. */
	.balign	0x800
vectors:
	.set	number, 0
	.rept	16
	.balign	0x80
	.if	number == 5 || number == 6
	b	interrupt
	.else
	b	start_playing
	.endif
	.set	number, number + 1
	.endr

.macro each_pair instruction
	\instruction x0, x1, [sp, #16]
	\instruction x2, x3, [sp, #32]
	\instruction x4, x5, [sp, #48]
	\instruction x6, x7, [sp, #64]
	\instruction x8, x9, [sp, #80]
	\instruction x10, x11, [sp, #96]
	\instruction x12, x13, [sp, #112]
	\instruction x14, x15, [sp, #128]
	\instruction x16, x17, [sp, #144]
	\instruction x18, x30, [sp, #160]
.endm

interrupt:
	sub	sp, sp, #176
	each_pair stp
	mrs	x1, elr_el1
	mrs	x0, spsr_el1
	stp	x0, x1, [sp]
	bl	handle_interrupt
	msr	daifset, #3
	ldr	x1, [sp, #8]
	msr	elr_el1, x1
	msr	spsr_el1, x0
	each_pair ldp
	add	sp, sp, #176
	eret

	.bss
	.balign	16
stacks:
	.skip	4 << STACK_SIZE_SHIFT
