/* Answers reads of configuration space from the blob. None reaches the hardware. */
#include "pci/pci.h"
#include <pci.h>
#include <speculation.h>
#include <wcet.h>

static bool is_on_bus_of(const struct config_function *function, const struct partition *partition)
{
	return (function->space[0] != 0U) && (partition_at(function->partition) == partition);
}

bool virtual_bus_claims(const struct partition *partition, uint64_t address)
{
	if ((address - PART_PCI_ADDRESS) >= PART_PCI_SIZE) {
		return false;
	}
	WCET_POINT(bus_searched);
	WCET_LOOP_BY(bus_sought, functions, 0);
	for (unsigned index = 0; index < config()->functions.count; index++) {
		WCET_TURN(bus_sought);
		if (is_on_bus_of(pci_function_at(index), partition)) {
			return true;
		}
	}
	return false;
}

static uint32_t word_at(const struct partition *partition, uint64_t offset)
{
	uint64_t word = offset % PCI_FUNCTION_SIZE / sizeof(uint32_t);

	WCET_LOOP_BY(function_sought, functions, 0);
	for (unsigned index = 0; index < config()->functions.count; index++) {
		const struct config_function *function = pci_function_at(index);

		WCET_TURN(function_sought);
		if ((function->virtual_requester == (offset / PCI_FUNCTION_SIZE)) &&
		    is_on_bus_of(function, partition)) {
			return (word < CONFIG_PCI_SPACE_WORDS)
				       ? function->space[CONFINED(word, CONFIG_PCI_SPACE_WORDS)]
				       : 0U;
		}
	}
	return UINT32_MAX; /* as an empty slot does */
}

uint32_t virtual_bus_read(const struct partition *partition, uint64_t address, unsigned size)
{
	if ((size > sizeof(uint32_t)) || ((address % size) != 0U)) {
		return 0;
	}
	return word_at(partition, address - PART_PCI_ADDRESS) >> (8U * (address % sizeof(uint32_t)));
}
