/* What the drivers of both versions of the SMMU use. */
#ifndef DRIVERS_SMMU_COMMON_H
#define DRIVERS_SMMU_COMMON_H

#include "arch/registers.h"
#include "drivers/mmio.h"
#include <machine.h>
#include <smmu.h>

#define REGISTER(offset) ((uintptr_t)BOARD_SMMU_ADDRESS + (offset))

#define SMMU_IS_SILENT "the SMMU does not answer"

/* For a second at most. */
static inline bool smmu_await(uintptr_t address, uint32_t mask, uint32_t value)
{
	uint64_t give_up = machine_counter() + machine_counter_frequency();

	while ((read32(address) & mask) != value) {
		if (machine_counter() > give_up) {
			return (read32(address) & mask) == value;
		}
	}
	return true;
}

#endif
