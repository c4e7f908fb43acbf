#include "ports/sampling.h"
#include <base.h>

uint64_t sampling_begin_write(struct sampling *sampling)
{
	uint64_t pair = 1U - LOAD_ACQUIRE(&sampling->reading_pair);
	uint64_t entry = (2U * pair) + 1U - sampling->newer_entry[pair];

	sampling->filling = entry;
	return entry;
}

void sampling_publish(struct sampling *sampling, uint64_t size, uint64_t now)
{
	uint64_t entry = sampling->filling;
	struct sample *sample = &sampling->samples[entry];

	sample->size = size;
	sample->written = now;
	STORE_RELEASE(&sampling->newer_entry[entry / 2U], entry % 2U);
	STORE_RELEASE(&sampling->latest_pair, entry / 2U);
}

uint64_t sampling_begin_read(struct sampling *sampling)
{
	uint64_t pair = LOAD_ACQUIRE(&sampling->latest_pair);

	STORE_RELEASE(&sampling->reading_pair, pair);
	return (2U * pair) + LOAD_ACQUIRE(&sampling->newer_entry[pair]);
}

bool sampling_has_message(const struct sampling *sampling)
{
	uint64_t pair = LOAD_ACQUIRE(&sampling->latest_pair);

	return LOAD_ACQUIRE(
		       &sampling->samples[(2U * pair) + LOAD_ACQUIRE(&sampling->newer_entry[pair])].size) !=
	       0U;
}

bool sampling_is_fresh(uint64_t written, uint64_t now, uint64_t refresh_ticks)
{
	return (now - written) <= refresh_ticks;
}
