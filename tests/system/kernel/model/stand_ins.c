/* What the drivers need from the rest of the kernel. */
#include "console/console.h"
#include "model.h"
#include <config.h>
#include <machine.h>

__attribute__((weak)) const uint8_t *machine_blob(void)
{
	static const struct config_header header = {.step_ticks = 1200};

	return (const uint8_t *)&header;
}

uint64_t machine_counter(void)
{
	return model_access("mrs", "cntpct_el0", 0, 0);
}

uint64_t machine_counter_frequency(void)
{
	return 1000;
}

/* The last core has one in which every field differs. */
uint64_t machine_affinity(unsigned core)
{
	return core == 7 ? 0x050627 : core;
}

unsigned machine_core(void)
{
	return 0;
}

int32_t firmware_call(uint32_t function, uint64_t first, uint64_t second, uint64_t third)
{
	return (int32_t)model_access("smc", "", function, first);
}

void console_send_and_wait(struct line *line)
{
	(void)model_access("console", "", 0, line->length);
}

const uint8_t firmware_vectors[1], loop_vectors[1];

void machine_wait_for_interrupt(void)
{
	(void)model_access("barrier", "wfi", 0, 0);
}
