/* Bulk work on memory. Boot and the port calls are measured, and these loops are most of them. */
#include "arch/macros.inc"
#include "arch/registers.h"
#include <config_layout.h>
#include <context.h>
#include <wcet.h>

#define HALF_LINE (CACHE_LINE / 2)
#define COPY_BURST 256 /* bytes between two looks for a reason to stop */
#define ZERO_BURST 16 /* lines in a turn of the loop */
#define CRC_BURST 256 /* bytes in a turn of the loop */

	.arch	armv8-a+crc+fp+simd

.macro copy_16_bytes
	ldp	x4, x5, [x1], #16
	stp	x4, x5, [x3], #16
.endm

.macro copy_bytes count
	.rept	\count / 16
	copy_16_bytes
	.endr
.endm

/* Either side may be unaligned, so not before the MMU is on. */
routine memcpy
	mov	x3, x0
1:	subs	x2, x2, #64
	b.lo	3f
	copy_bytes 64
	b	1b

/*
 * Copies x2 bytes from x1 to x3, and changes only those, x4, x5 and at most x7. It leaves in x2 how many are left,
 * if it stops for an interrupt or at the last_piece of the context in x6.
 */
function arch_copy
	subs	x2, x2, #CONFIG_UNBROKEN_COPY_SIZE
	b.lo	3f
	copy_bytes CONFIG_UNBROKEN_COPY_SIZE
	b.ne	1f
2:	ret
1:	mrs	x4, isr_el1
	tbnz	x4, #ISR_I_BIT, 2b
	isb				/* or the counter may be read early */
	READ_COUNTER_SAFELY(x4, x5, x7)
	ldr	x5, [x6, #CONTEXT_LAST_PIECE]
	cmp	x4, x5
	b.hs	2b
	WCET_POINT(piece_fits)
	WCET_TURN(burst_copied)
	subs	x2, x2, #COPY_BURST
	tbz	x2, #63, 10f
	tbnz	x2, #7, 11f
12:	tbz	x2, #6, 3f
	copy_bytes 64
	b	3f
11:	copy_bytes 128
	b	12b
10:	copy_bytes COPY_BURST
	b.ne	1b
	ret
3:	tbz	x2, #5, 4f
	copy_16_bytes
	copy_16_bytes
4:	tbz	x2, #4, 5f
	copy_16_bytes
5:	tbz	x2, #3, 6f
	ldr	x4, [x1], #8
	str	x4, [x3], #8
6:	tbz	x2, #2, 7f
	ldr	w4, [x1], #4
	str	w4, [x3], #4
7:	tbz	x2, #1, 8f
	ldrh	w4, [x1], #2
	strh	w4, [x3], #2
8:	tbz	x2, #0, 9f
	ldrb	w4, [x1]
	strb	w4, [x3]
9:	mov	x2, #0
	ret

/* Not before the MMU is on either. */
routine memset
	and	x1, x1, #0xff
	mov	x3, #0x0101010101010101
	mul	x1, x1, x3
	mov	x3, x0
	b	2f
1:	stp	x1, x1, [x3, #16]
	stp	x1, x1, [x3], #32
2:	subs	x2, x2, #32
	b.hs	1b
	tbz	x2, #4, 3f
	stp	x1, x1, [x3], #16
3:	tbz	x2, #3, 4f
	str	x1, [x3], #8
4:	tbz	x2, #2, 5f
	str	w1, [x3], #4
5:	tbz	x2, #1, 6f
	strh	w1, [x3], #2
6:	tbz	x2, #0, 7f
	strb	w1, [x3]
7:	ret

/*
 * Maintenance of a line is ordered after the stores to it, so one pass does both. Each store also moves a pointer,
 * which DC ZVA cannot. They fill whole lines in ascending order, so a core streams them without reading memory.
 * x0 is half a line short of the first line, and x3 half a line into it.
 */
.macro zero_two_lines
	stp	q0, q0, [x0, #HALF_LINE]!
	st1	{v0.16b-v3.16b}, [x3], x4
	dc	civac, x0
	stp	q0, q0, [x0, #CACHE_LINE + HALF_LINE]!
	dc	civac, x0
.endm

/* void arch_zero(uint8_t *bytes, uint64_t size, uint64_t saved[8]) */
routine arch_zero
	st1	{v0.16b-v3.16b}, [x2]
	.irp	vector, v0, v1, v2, v3
	movi	\vector\().16b, #0
	.endr
	add	x3, x0, #HALF_LINE
	sub	x0, x0, #HALF_LINE
	mov	x4, #2 * CACHE_LINE
	b	2f
1:	.rept	ZERO_BURST / 2
	zero_two_lines
	.endr
2:	subs	x1, x1, #ZERO_BURST * CACHE_LINE
	b.hs	1b
	adds	x1, x1, #ZERO_BURST * CACHE_LINE
	b.eq	4f
3:	stp	q0, q0, [x0, #HALF_LINE]
	stp	q0, q0, [x0, #CACHE_LINE]!
	dc	civac, x0
	subs	x1, x1, #CACHE_LINE
	b.hi	3b
4:	ld1	{v0.16b-v3.16b}, [x2]
	dsb	sy
	ret

/* Cleans and invalidates x5 bytes at x4, and changes only those. */
routine arch_flush
	dsb	sy			/* also stores made through the guest's own mapping */
1:	dc	civac, x4
	add	x4, x4, #CACHE_LINE
	subs	x5, x5, #CACHE_LINE
	b.hi	1b
	add	x4, x4, x5		/* unless they are aligned, the last byte may lie a line further */
	sub	x4, x4, #1
	dc	civac, x4
	dsb	sy
	ret

.macro crc_16_bytes
	ldp	x3, x4, [x0], #16
	crc32x	w2, w2, x3
	crc32x	w2, w2, x4
.endm

/* uint32_t machine_crc32(const uint8_t *bytes, uint64_t size): both are multiples of 16. */
routine machine_crc32
	mov	w2, #0
/* The same, with the CRC of what came before in w2. */
function machine_crc32_after
	mvn	w2, w2
	b	2f
1:	.rept	CRC_BURST / 16
	crc_16_bytes
	.endr
2:	subs	x1, x1, #CRC_BURST
	b.hs	1b
	adds	x1, x1, #CRC_BURST
	b.eq	4f
3:	crc_16_bytes
	subs	x1, x1, #16
	b.ne	3b
4:	mvn	w0, w2
	ret

/*
 * uint32_t machine_load(uint8_t *destination, const uint8_t *source, uint64_t size, uint32_t earlier)
 * Each byte is read once, so what is checked is what was copied, whatever a device writes there later.
 */
routine machine_load
	mvn	w3, w3
	sub	x0, x0, #16		/* so that it is still within a line after the last store to it */
1:	.rept	CACHE_LINE / 16
	ldp	x4, x5, [x1], #16
	stp	x4, x5, [x0, #16]!
	crc32x	w3, w3, x4
	crc32x	w3, w3, x5
	.endr
	dc	civac, x0
	subs	x2, x2, #CACHE_LINE
	b.hi	1b
	dsb	sy
	mvn	w0, w3
	ret

	.section .note.GNU-stack, "", %progbits
