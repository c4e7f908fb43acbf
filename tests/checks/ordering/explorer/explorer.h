/*
 * Runs a few cores' code in every way that the memory model allows. docs/memory-ordering.md has the model.
 * Code compiled with -fsanitize=thread has its plain accesses followed too.
 */
#ifndef EXPLORER_H
#define EXPLORER_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define EXPLORED_CORES 4

enum order {
	PLAIN,
	RELAXED,
	ONE_WAY,    /* a load that acquires, or a store that releases */
	SEQUENTIAL, /* LDAR and STLR: the same, and such a load also follows every such store before it */
	DEVICE,     /* in order with its like. No barrier waits for a write until a read has followed it. */
	SIGNAL,     /* a store that nothing ever waits for: the sending of an SGI */
};

enum fence {
	FENCE_NONE,
	FENCE_LOADS,   /* earlier loads, before all that follows */
	FENCE_STORES,  /* earlier stores, before later stores */
	FENCE_RELEASE, /* all that is earlier, before later stores */
	FENCE_FULL,
};

struct exploration {
	void (*cores[EXPLORED_CORES])(void);
	/* Looks at memory as it is left, once every core has ended or awaits what never comes. */
	void (*judge)(void);
	/* How often each core may go round a loop that waits for another. */
	unsigned retries;
	/* For state of which each core has its own. All three may be NULL. */
	void (*begin)(void);
	void (*enter)(unsigned core);
	void (*leave)(unsigned core);
};

/* Reads its orders from standard input, as running.py writes them, and ends the process. */
_Noreturn void explore(const struct exploration *exploration);
/* Whether a core's code or the judge is running. */
bool explorer_is_on(void);
/* These bytes belong to the machine: they are put back after each execution, and cannot race. */
void explorer_exempt(const void *bytes, size_t size);

_Noreturn void explorer_fail(const char *file, int line, const char *what);
/* Each number below the count, in turn. */
unsigned explorer_choose(unsigned count);
_Noreturn void explorer_end_core(void);
/* In a loop that waits for another core. */
void explorer_retry(void);

/* A site is a barrier's number from barriers.py, or 0 for one that is never weakened. */
uint64_t explorer_load(uint32_t site, const volatile void *place, unsigned size, enum order order);
void explorer_store(uint32_t site, volatile void *place, unsigned size, uint64_t value, enum order order);
bool explorer_compare_and_swap(uint32_t site, void *place, unsigned size, void *expected, uint64_t value,
			       enum order load, enum order store);
void explorer_fence(uint32_t site, enum fence fence);
/* Sleeps until the byte is not 0, and clears it. That acquires. */
void explorer_await(uint8_t *place);

#endif
