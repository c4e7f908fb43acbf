#include "areas/areas.h"
#include <wcet.h>

static const struct config_area *areas_of(const struct config_partition *partition)
{
	return config_records((struct config_table){partition->areas, partition->area_count});
}

/* They ascend. This is part of a piece, so each step of the search is a single comparison. */
static inline const struct config_area *area_at(const struct config_partition *partition, uint64_t address)
{
	const struct config_area *area = areas_of(partition);

	if (!areas_exist(partition) || (address >= area[partition->area_count - 1U].end)) {
		return NULL;
	}
	WCET_LOOP_BY(area_passed, areas, 0);
	while (address >= area->end) {
		WCET_TURN(area_passed);
		area++;
	}
	return (address >= area->address) ? area : NULL;
}

void areas_find_ram(const struct config_partition *partition, struct guest_range *ram)
{
	const struct config_area *areas = areas_of(partition);

	*ram = (struct guest_range){PART_RAM_ADDRESS, partition->ram_size};
	for (const struct config_area *area = areas; area < (areas + partition->area_count); area++) {
		if (area->offset == 0U) {
			*ram = (struct guest_range){area->address, area->end - area->address};
		}
	}
}

uint64_t areas_offset(const struct config_partition *partition, uint64_t address, bool write)
{
	const struct config_area *area = area_at(partition, address);

	if ((area == NULL) || (write && (area->writable == 0U))) {
		return AREAS_NOWHERE;
	}
	return area->offset + (address - area->address);
}

bool areas_may_execute(const struct config_partition *partition, uint64_t address)
{
	const struct config_area *area = area_at(partition, address);

	return (area != NULL) && (area->executable != 0U);
}

bool areas_ignore_write(const struct config_partition *partition, uint64_t address)
{
	const struct config_area *area = area_at(partition, address);

	return (area != NULL) && (area->ignores_writes != 0U);
}
