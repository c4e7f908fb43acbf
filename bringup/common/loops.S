/* See loops.h. It is assembly because the two loops of a pair must differ in nothing else. */

.macro begin name
	.balign	64
	.global	\name
\name:
1:
.endm

.macro finish
	subs	x1, x1, #1
	b.ne	1b
	dsb	sy
	ret
.endm

.macro reading name, instruction:vararg
	begin	\name
	\instruction
	and	x3, x3, xzr		/* the next address depends on it, whatever it is */
	add	x0, x0, x3
	add	x0, x0, x2
	finish
.endm

	.text
	reading	loop_reading_1, ldrb w3, [x0]
	reading	loop_reading_2, ldrh w3, [x0]
	reading	loop_reading_4, ldr w3, [x0]
	reading	loop_without_reading, add x3, x0, x2

	begin	loop_with_barrier
	str	wzr, [x0]
	dc	cvac, x0
	dsb	sy
	finish

	begin	loop_without_barrier
	str	wzr, [x0]
	nop
	nop
	finish

	begin	loop_computing
	.rept	6
	mul	x0, x0, x0
	.endr
	finish

	.section .note.GNU-stack, "", %progbits
