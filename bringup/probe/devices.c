/* Times a read of each device that the kernel itself works. No partition can reach them. */
#include "loops.h"
#include "probe.h"

#define READS 64
#define TRIES 8

static const struct {
	uintptr_t address;
	timed_loop *loop;
} registers[] = {PRICED_REGISTERS};

__attribute__((noinline)) static uint64_t time_loop(timed_loop *loop, uintptr_t address)
{
	uint64_t start = machine_counter();

	loop(address, READS, 0);
	return machine_counter() - start;
}

void price_devices(void)
{
	uint64_t with = 0;
	uint64_t without = UINT64_MAX;

	log_note("timing the devices' registers");
	for (unsigned index = 0; index < LENGTH(registers); index++) {
		struct exception ignored;

		/* This also fetches the code. The kernel will say what it thinks of a device that is not
		 * there. */
		(void)time_loop(registers[index].loop, registers[index].address);
		if (exception_came(&ignored))
			continue;
		for (unsigned try = 0; try < TRIES; try++) {
			with = greater(with, time_loop(registers[index].loop, registers[index].address));
			without = lesser(without, time_loop(loop_without_reading, 0));
		}
	}
	log_line("price: core=0 of=device count=%u with=%lu without=%lu", READS, with, without);
}
