/*
 * The kernel's own memory.S, with a cache that QEMU lacks. Cleaning a line moves its bytes to the place that stands for
 * memory, and marks the line as absent. An absent line stays as it is. The routines use neither x9 nor x10.
 */
#include "cache_model.h"

.macro dc operation, address
	.ifnc	\operation, civac
	.error	"the model has no DC \operation"
	.endif
	bic	x9, \address, #LINE - 1
	ldr	x10, [x9]
	eor	x10, x10, #ABSENT
	cbz	x10, .Lmiss\@
	.rept	LINE / 8
	ldr	x10, [x9]
	str	x10, [x9, #AREA]
	mov	x10, #ABSENT
	str	x10, [x9], #8
	.endr
.Lmiss\@:
.endm

#include "arch/memory.S"

	.text

/* bool zero_keeps_vectors(uint8_t *bytes, uint64_t size, uint64_t saved[8]) */
function zero_keeps_vectors
	mov	x15, x30
	.irp	number, 0, 1, 2, 3
	movi	v\number\().16b, #\number + 1
	movi	v2\number\().16b, #\number + 1
	.endr
	bl	arch_zero
	movi	v4.16b, #0xff
	.irp	number, 0, 1, 2, 3
	cmeq	v5.16b, v\number\().16b, v2\number\().16b
	and	v4.16b, v4.16b, v5.16b
	.endr
	uminv	b4, v4.16b
	umov	w0, v4.b[0]
	and	w0, w0, #1
	ret	x15

/* void flush(uint8_t *bytes, uint64_t size) */
function flush
	mov	x4, x0
	mov	x5, x1
	b	arch_flush
