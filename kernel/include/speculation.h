/* What the portable kernel does about speculation. On a board whose processor runs in order, it is nothing.
 */
#ifndef SPECULATION_H
#define SPECULATION_H

#include <base.h>
#include <board.h>

#define SMCCC_ARCH_WORKAROUND_1 0x80008000U /* against injected branch targets */
#define SMCCC_ARCH_WORKAROUND_2 0x80007fffU /* against loads that overtake stores */
#define SMCCC_ARCH_WORKAROUND_3 \
	0x80003fffU /* against injected branch history, and all that the first is for */

/* What SMCCC_ARCH_FEATURES says of a workaround. */
#define WORKAROUND_OFFERED 0
#define WORKAROUND_NOT_NEEDED_HERE 1
#define WORKAROUND_NEVER_NEEDED (-2) /* only of the second */

#if BOARD_SPECULATES
uint64_t speculation_confine(uint64_t index, uint64_t count);
void speculation_barrier(void);
/* For a guest on this core. */
int32_t speculation_workaround_state(uint32_t workaround);

/* A guest's index, once checked. It is 0 where the processor has wrongly guessed that the check passes. */
#define CONFINED(index, count) speculation_confine(index, count)
/* Nothing after it runs until all the checks before it have really passed. */
#define AWAIT_CHECKS() speculation_barrier()
#define WORKAROUND_STATE(workaround) speculation_workaround_state(workaround)
#else
#define CONFINED(index, count) (index)
#define AWAIT_CHECKS() ((void)0)
#define WORKAROUND_STATE(workaround) \
	(((workaround) == SMCCC_ARCH_WORKAROUND_2) ? WORKAROUND_NEVER_NEEDED : WORKAROUND_NOT_NEEDED_HERE)
#endif

#endif
