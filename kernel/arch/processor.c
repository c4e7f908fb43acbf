/* What the boot has found out about the processor. */
#include "arch/arch.h"
#include <base.h>
#include <board.h>
#include <config_layout.h>
#include <machine.h>
#include <speculation.h>

FOR_ASSEMBLY struct optional_registers optional_registers;
struct workarounds offered_workarounds[CONFIG_MAX_CORES];

#if BOARD_SPECULATES
int32_t speculation_workaround_state(uint32_t workaround)
{
	const struct workarounds *state = &offered_workarounds[machine_core()];

	if (workaround == SMCCC_ARCH_WORKAROUND_1) {
		return state->targets;
	}
	return (workaround == SMCCC_ARCH_WORKAROUND_2) ? state->stores : state->history;
}
#endif
