#include "dma/functions.h"
#include "object/partition.h"
#include "pci/pci.h"
#include <pci.h>
#include <wcet.h>

static uint8_t number_of_stream[BIT(BOARD_STREAM_BITS)]; /* a function's index plus 1, or 0 */

void functions_init(void)
{
	pci_init();
	for (unsigned index = 0; index < config()->functions.count; index++) {
		const struct config_function *function = pci_function_at(index);

		number_of_stream[function->requester] = (uint8_t)(index + 1U);
		partition_at(function->partition)->dma.functions |= BIT(index);
	}
}

void functions_allow(uint32_t functions)
{
	WCET_LOOP_BY(function_allowed, functions, 0);
	for (uint32_t left = functions; left != 0U; left &= left - 1U) {
		WCET_TURN(function_allowed);
		pci_allow_dma(pci_function_at(lowest_member(left)));
	}
}

void functions_forbid(uint32_t functions)
{
	uint64_t left = functions;

	WCET_LOOP_BY(function_forbidden, functions, 0);
	if (left != 0U) {
		do {
			WCET_TURN(function_forbidden);
			pci_forbid_dma(pci_function_at(lowest_member(left)));
			left &= left - 1U;
		} while (left != 0U);
	}
}

uint64_t functions_quiesce(uint32_t functions)
{
	uint64_t longest = 0;

	WCET_LOOP_BY(function_quiesced, functions, 0);
	for (uint32_t left = functions; left != 0U; left &= left - 1U) {
		const struct config_function *function = pci_function_at(lowest_member(left));

		WCET_TURN(function_quiesced);
		pci_quiesce(function);
		longest = greater(longest, function->drain_ticks);
	}
	return longest;
}

uint32_t function_of_stream(uint32_t stream)
{
	return ((stream < LENGTH(number_of_stream)) ? number_of_stream[stream] : 0U) - 1U;
}
