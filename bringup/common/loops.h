/* The loops whose times give a board's prices. All but the last come in pairs with as many instructions. */
#ifndef LOOPS_H
#define LOOPS_H

#include <stdint.h>

typedef void timed_loop(uintptr_t address, uint64_t turns, uint64_t stride);

/* Each turn reads so many bytes, and the next cannot begin until they have come. */
timed_loop loop_reading_1, loop_reading_2, loop_reading_4, loop_without_reading;
/* Each turn stores a word, and the first of these then waits until that has reached memory. */
timed_loop loop_with_barrier, loop_without_barrier;

#define INSTRUCTIONS_IN_A_TURN 8
timed_loop loop_computing;

#endif
