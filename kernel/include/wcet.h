/*
 * Marks for the worst-case analysis. Each is a statement that makes no instruction, only a record in a
 * section that is not loaded. On the host each fact is checked as it is passed. docs/timing-analysis.md has
 * the rules.
 *
 * WCET_LOOP(name, most)                 Until it is next passed, WCET_TURN(name) is passed at most so often.
 * WCET_LOOP_BY(name, parameter, more)   The same, for a parameter of the description plus a constant.
 * WCET_WAIT(name)                       The same, for a loop that waits for a time. It counts for one turn.
 * WCET_TURN(name)                       In the loop's body, or in whatever else is counted.
 * WCET_AT_MOST(value, most)             An unsigned value is at most this constant.
 * WCET_ONLY_IF(parameter)               This is reached only if the parameter is not 0.
 * WCET_ZERO_UNLESS(value, parameter)    The value is 0 if the parameter is. A path can ask for either case.
 * WCET_POINT(name)                      A place at which paths can begin or end, or which they avoid.
 * WCET_EXEMPT(reason)                   No partition runs after this, so what follows needs no bound.
 *
 * In assembly they are written alike, and belong to the next instruction, however that is reached. There
 * WCET_AT_MOST takes a register, and WCET_DEVICE() says that the instruction accesses a device.
 */
#ifndef WCET_H
#define WCET_H

/* clang-format off */
#if defined(__ASSEMBLER__)

.macro wcet_mark kind, name=-, parameter=-, number=0
.Lwcet\@:
	.pushsection .debug_wcet, "", %progbits
	.8byte	.Lwcet\@, \number
	.asciz	"\kind \name \parameter"
	.popsection
.endm

#define WCET_LOOP(name, most) wcet_mark loop, name, -, (most)
#define WCET_LOOP_BY(name, parameter, more) wcet_mark loop, name, parameter, (more)
#define WCET_TURN(name) wcet_mark turn, name
#define WCET_AT_MOST(value, most) wcet_mark at_most, value, -, (most)
#define WCET_ONLY_IF(parameter) wcet_mark only_if, -, parameter
#define WCET_POINT(name) wcet_mark point, name
#define WCET_WAIT(name) wcet_mark wait, name, -, 1
#define WCET_EXEMPT(reason) wcet_mark exempt, reason
#define WCET_DEVICE() wcet_mark device

#elif defined(WCET_CHECKED)

#include <stdint.h>

/* tests/host/mock/marks.c has these. */
uint64_t wcet_parameter(const char *name);
void wcet_loop(const char *name, uint64_t most);
void wcet_turn(const char *name, const char *file, int line);
void wcet_at_most(uint64_t value, uint64_t most, const char *file, int line);

#define WCET_LOOP(name, most) wcet_loop(#name, (most))
#define WCET_LOOP_BY(name, parameter, more) wcet_loop(#name, wcet_parameter(#parameter) + (uint64_t)(more))
#define WCET_TURN(name) wcet_turn(#name, __FILE__, __LINE__)
#define WCET_AT_MOST(value, most) wcet_at_most((value), (most), __FILE__, __LINE__)
#define WCET_ONLY_IF(parameter) wcet_at_most(1U, wcet_parameter(#parameter), __FILE__, __LINE__)
#define WCET_ZERO_UNLESS(value, parameter) wcet_at_most((value) != 0U, wcet_parameter(#parameter), __FILE__, __LINE__)
#define WCET_POINT(name) ((void)0)
#define WCET_WAIT(name) wcet_loop(#name, UINT64_MAX)
#define WCET_EXEMPT(reason) ((void)0)

#elif defined(__aarch64__) && !defined(__FRAMAC__) && !defined(__CPROVER__)

/* Being volatile, a mark is passed as often as the source says, and in the same order. */
#define WCET_RECORD(words) \
	".Lwcet%=: .pushsection .debug_wcet, \"\", %%progbits\n.8byte .Lwcet%=, %c0\n.asciz \"" words "\"\n.popsection"
#define WCET_MARK(words, number) __asm__ volatile inline(WCET_RECORD(words) : : "i"(number))

#define WCET_LOOP(name, most) WCET_MARK("loop " #name " -", (most))
#define WCET_LOOP_BY(name, parameter, more) WCET_MARK("loop " #name " " #parameter, (more))
#define WCET_TURN(name) WCET_MARK("turn " #name " -", 0)
#define WCET_AT_MOST(value, most) \
	__asm__ volatile inline(WCET_RECORD("at_most %x1 %c2") : : "i"(most), "r"((value) + 0U), "i"(sizeof((value) + 0U)))
#define WCET_ONLY_IF(parameter) WCET_MARK("only_if - " #parameter, 0)
#define WCET_ZERO_UNLESS(value, parameter) \
	__asm__ volatile inline(WCET_RECORD("zero_unless %x1 " #parameter) : : "i"(sizeof((value) + 0U)), "r"((value) + 0U))
#define WCET_POINT(name) WCET_MARK("point " #name " -", 0)
#define WCET_WAIT(name) WCET_MARK("wait " #name " -", 1)
#define WCET_EXEMPT(reason) WCET_MARK("exempt " #reason " -", 0)

#else

#define WCET_LOOP(name, most) ((void)0)
#define WCET_LOOP_BY(name, parameter, more) ((void)0)
#define WCET_TURN(name) ((void)0)
#define WCET_AT_MOST(value, most) ((void)0)
#define WCET_ONLY_IF(parameter) ((void)0)
#define WCET_ZERO_UNLESS(value, parameter) ((void)0)
#define WCET_POINT(name) ((void)0)
#define WCET_WAIT(name) ((void)0)
#define WCET_EXEMPT(reason) ((void)0)

#endif
/* clang-format on */

#endif
