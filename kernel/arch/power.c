/* The cores and the board's power, through the firmware's PSCI, or else a spin table. */
#include "arch/arch.h"
#include "arch/registers.h"
#include <board.h>
#include <config.h>
#include <context.h>
#include <gic.h>
#include <psci_functions.h>

int32_t firmware_call(uint32_t function, uint64_t first, uint64_t second, uint64_t third)
{
	register uint64_t x0 __asm__("x0") = function;
	register uint64_t x1 __asm__("x1") = first;
	register uint64_t x2 __asm__("x2") = second;
	register uint64_t x3 __asm__("x3") = third;

	/* Firmware from before version 1.1 of the calling convention keeps only x18 and up. */
	__asm__ volatile("dsb sy; smc #0"
			 : "+r"(x0), "+r"(x1), "+r"(x2), "+r"(x3)
			 :
			 : "x4", "x5", "x6", "x7", "x8", "x9", "x10", "x11", "x12", "x13", "x14", "x15",
			   "x16", "x17", "memory");
	return (int32_t)x0;
}

/* TPIDR_EL2 holds the top of the core's stack. */
unsigned machine_core(void)
{
	return (unsigned)(((READ_REGISTER(tpidr_el2) - (uintptr_t)kernel_stacks) / KERNEL_STACK_SIZE) - 1U);
}

uint64_t machine_affinity(unsigned core)
{
	static const uint64_t affinities[CONFIG_MAX_CORES] = {BOARD_CORE_AFFINITIES};

	return affinities[core];
}

bool machine_start_core(unsigned core, uintptr_t entry)
{
	uintptr_t table = (uintptr_t)(machine_blob() + config()->el2_table);

	if (!BOARD_HAS_PSCI) {
		return spin_table_call(core, table | core);
	}
	return firmware_call(PSCI_BASE + PSCI_64_BIT + PSCI_CPU_ON, machine_affinity(core), entry,
			     table | core) == 0;
}

static _Noreturn void end(uint32_t function, uint64_t timer)
{
	/* Below EL2 there may be no firmware to call. */
	if (READ_REGISTER(currentel) == CURRENTEL_EL2) {
		machine_set_timer(BOARD_HAS_PSCI ? timer : NEVER);
		WRITE_REGISTER(cntv_ctl_el0, 0);
		WRITE_REGISTER(cntp_ctl_el0, 0);
		if (BOARD_HAS_PSCI) {
			(void)firmware_call(PSCI_BASE + function, 0, 0, 0);
		}
	}
	for (;;) {
		machine_wait_for_interrupt();
	}
}

/* Firmware that refuses, as it may for the core of a trusted OS, leaves it waiting. */
void machine_stop_core(void)
{
	gic_stop_core(machine_core());
	end(PSCI_CPU_OFF, NEVER);
}

/* An emulator that counts instructions wants some timer to wait for while it acts on the call. */
static uint64_t in_a_second(void)
{
	return machine_counter() + machine_counter_frequency();
}

void machine_power_off(void)
{
	end(PSCI_SYSTEM_OFF, in_a_second());
}

void machine_reset(void)
{
	end(PSCI_SYSTEM_RESET, in_a_second());
}
