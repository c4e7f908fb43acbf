/*
 * RAM at any guest address, and memory areas beside it. Together they are one block, which the RAM begins. So
 * only what takes an address from the guest need know of them.
 */
#ifndef AREAS_AREAS_H
#define AREAS_AREAS_H

#include "lib/guest_range.h"
#include <config.h>
#include <partita/abi.h>
#include <profile.h>

#define AREAS_NOWHERE UINT64_MAX

#if !PROFILE_HAS_AREAS
#include "areas/absent.h"
#else

void areas_find_ram(const struct config_partition *partition, struct guest_range *ram);

/* Takes what areas_find_ram has found. */
static inline struct guest_range areas_ram(const struct guest_range *ram, uint64_t block_size)
{
	(void)block_size;
	return *ram;
}

/* Where a guest address lies in the block. AREAS_NOWHERE if no area has it, or allows the access. */
uint64_t areas_offset(const struct config_partition *partition, uint64_t address, bool write);
bool areas_may_execute(const struct config_partition *partition, uint64_t address);
bool areas_ignore_write(const struct config_partition *partition, uint64_t address);

static inline bool areas_exist(const struct config_partition *partition)
{
	return partition->area_count != 0U;
}

#endif

#endif
