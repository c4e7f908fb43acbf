#include "console/console.h"
#include "sharing/sharing.h"
#include <config.h>

void shared_memory_load(bool preserved)
{
	const struct config_shared *areas = config_records(config()->shared);

	for (uint32_t index = 0; index < config()->shared.count; index++) {
		const struct config_shared *area = &areas[index];
		uint8_t *memory = machine_mapped(area->memory);

		if (area->keep && preserved) {
			continue;
		}
		machine_zero(memory, area->size);
		if (area->source_size == 0U) {
			continue;
		}
		if (machine_load(memory, machine_mapped(area->source), area->source_size, 0) !=
		    area->source_checksum) {
			panic("the image is damaged in the first contents of shared memory");
		}
	}
}

void shared_memory_write_back(void)
{
	const struct config_shared *areas = config_records(config()->shared);

	for (uint32_t index = 0; index < config()->shared.count; index++) {
		const struct config_shared *area = &areas[index];

		if (area->keep != 0U) {
			machine_flush(machine_mapped(area->memory), area->size);
		}
	}
}

uint32_t shared_memory_checksum(void)
{
	const struct config_shared *areas = config_records(config()->shared);
	uint32_t checksum = 0;

	for (uint32_t index = 0; index < config()->shared.count; index++) {
		const struct config_shared *area = &areas[index];

		if (area->keep != 0U) {
			checksum = machine_crc32_after(machine_mapped(area->memory), area->size, checksum);
		}
	}
	/* A partition that bypasses the caches must find what was checked. */
	shared_memory_write_back();
	return checksum;
}
