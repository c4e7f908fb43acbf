/* Times a loop with each thing that has a price, and the same without it, while the other cores load the bus.
 */
#include "loops.h"
#include "tester.h"

#define PAGE_SIZE 4096

static const struct trial {
	timed_loop *with;
	timed_loop *without;
	unsigned turns;
	unsigned in_a_turn;
} trials[PRICE_COUNT] = {
	[PRICE_CACHE_LINE] = {loop_reading_4, loop_reading_4, SCRATCH_SIZE / PAGE_SIZE, 1},
	[PRICE_MEMORY_ACCESS] = {loop_reading_4, loop_without_reading, 128, 1},
	[PRICE_BARRIER] = {loop_with_barrier, loop_without_barrier, 16, 1},
	[PRICE_INSTRUCTION] = {loop_computing, NULL, 64, INSTRUCTIONS_IN_A_TURN},
};

__attribute__((noinline)) static uint64_t time_loop(timed_loop *loop, uintptr_t address, unsigned turns,
						    uint64_t stride)
{
	uint64_t start = counter();

	loop(address, turns, stride);
	return counter() - start;
}

/* A first turn fetches the code. The walk's lines lie in a page each, and are cold only the first time. */
static uint64_t time_one(timed_loop *loop, enum price price)
{
	static uint32_t word;
	bool walks = price == PRICE_CACHE_LINE;

	(void)time_loop(loop, (uintptr_t)&word, 1, 0);
	return time_loop(loop, walks ? (uintptr_t)scratch : (uintptr_t)&word, trials[price].turns,
			 walks ? PAGE_SIZE + CACHE_LINE : 0);
}

bool time_prices(struct timing *timing, uint64_t edge)
{
	for (enum price price = 0; price < PRICE_COUNT; price++) {
		const struct trial *trial = &trials[price];
		struct comparison *found = &timing->prices[price];
		uint64_t with = time_one(trial->with, price);
		uint64_t without = trial->without != NULL ? time_one(trial->without, price) : 0;

		if (counter() >= edge)
			return false;
		if (with > found->with)
			found->with = with;
		if (found->count == 0 || without < found->without)
			found->without = without;
		found->count = trial->turns * trial->in_a_turn;
	}
	return true;
}
