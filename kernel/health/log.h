/* Each partition's own record of its events. It lies in the memory that a reset keeps. */
#ifndef HEALTH_LOG_H
#define HEALTH_LOG_H

#include "object/vcpu.h"

/* One more than a reader is offered, so that the entry being written is never among those. */
#define HEALTH_LOG_ENTRIES (PART_HEALTH_LOG_LENGTH + 1U)

struct health_log {
	uint64_t events;
	uint64_t responses_taken[CONFIG_EVENT_COUNT];
	struct part_health_entry entries[HEALTH_LOG_ENTRIES];
};

_Static_assert(sizeof(struct health_log) <= CONFIG_HEALTH_LOG_SIZE, "the compiler leaves it no more space");

static inline bool is_damaged_image(const struct fault *fault)
{
	return (fault->event == PART_EVENT_HARDWARE_FAULT) && (fault->code == PART_CODE_DAMAGED_IMAGE);
}

#endif
