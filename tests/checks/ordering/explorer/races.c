/* Vector clocks, for C's "happens before". Two accesses race if neither happens before the other, one writes,
 * and one is plain. */
#include "explorer/internal.h"
#include <string.h>

#define MOST_RECORDS 16384

static struct knowledge {
	struct clock now;
	struct clock at_fence;    /* what a relaxed store releases */
	struct clock after_fence; /* what relaxed loads would acquire */
} known[EXPLORED_CORES];

/* The last access of each kind. Number 0 ends a history. */
static struct record {
	struct access access;
	unsigned core, time, next;
} records[MOST_RECORDS];
static unsigned record_count;

void races_begin(void)
{
	memset(known, 0, sizeof(known));
	for (unsigned core = 0; core < EXPLORED_CORES; core++)
		known[core].now.of[core] = 1;
	record_count = 1;
}

unsigned races_time(void)
{
	return known[this_core].now.of[this_core];
}

bool races_has_happened(unsigned core, unsigned time)
{
	return time <= known[this_core].now.of[core];
}

void races_join(struct clock *clock, struct clock other)
{
	for (unsigned core = 0; core < EXPLORED_CORES; core++) {
		if (clock->of[core] < other.of[core])
			clock->of[core] = other.of[core];
	}
}

void races_acquire(struct clock released, enum order order)
{
	struct knowledge *own = &known[this_core];

	races_join(order == ONE_WAY || order == SEQUENTIAL ? &own->now : &own->after_fence, released);
}

struct clock races_release(enum order order)
{
	struct knowledge *own = &known[this_core];
	struct clock released = own->now;

	if (order != ONE_WAY && order != SEQUENTIAL)
		return own->at_fence;
	own->now.of[this_core]++;
	return released;
}

/* C has no fence for stores alone, so that one counts for nothing here. */
void races_fence(enum fence fence)
{
	struct knowledge *own = &known[this_core];

	if (fence == FENCE_LOADS || fence == FENCE_FULL)
		races_join(&own->now, own->after_fence);
	if (fence == FENCE_RELEASE || fence == FENCE_FULL)
		own->at_fence = races_release(ONE_WAY);
}

static bool race(const struct record *earlier, struct access access)
{
	return (earlier->access.bytes & access.bytes) != 0 && (earlier->access.is_write || access.is_write) &&
	       !(earlier->access.is_atomic && access.is_atomic) &&
	       !races_has_happened(earlier->core, earlier->time);
}

uint8_t races_check(unsigned *history, struct access access)
{
	struct record *own = NULL;
	uint8_t raced = 0;

	for (unsigned number = *history; number != 0; number = records[number].next) {
		struct record *earlier = &records[number];

		if (earlier->core == this_core) {
			if (earlier->access.pc == access.pc && earlier->access.bytes == access.bytes &&
			    earlier->access.is_write == access.is_write)
				own = earlier;
		} else if (race(earlier, access)) {
			if (earlier->access.is_mutant || access.is_mutant ||
			    !orders_tolerate(earlier->access.pc, access.pc))
				search_fail("race", earlier->access.pc, access.pc);
			raced |= earlier->access.bytes & access.bytes;
		}
	}
	if (own == NULL) {
		if (record_count == MOST_RECORDS)
			search_give_up("an execution has too many shared accesses");
		own = &records[record_count];
		*own = (struct record){.access = access, .core = this_core, .next = *history};
		*history = record_count++;
	}
	own->time = races_time();
	return raced;
}
