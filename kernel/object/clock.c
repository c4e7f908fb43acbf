#include "object/clock.h"

static uint64_t epoch;

void clock_set_epoch(uint64_t tick)
{
	epoch = tick;
}

uint64_t clock_guest_time(uint64_t tick)
{
	return tick - epoch;
}

bool clock_has_started(void)
{
	return epoch != 0U;
}
