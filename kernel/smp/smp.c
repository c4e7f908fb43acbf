#include "smp/smp.h"
#include <base.h>
#include <config_layout.h>
#include <gic.h>
#include <machine.h>
#include <wcet.h>

/* A core that has not answered within this many seconds is taken to be dead. */
#define PATIENCE_SECONDS 5U

enum core_state {
	CORE_OFF,
	CORE_RUNNING,
	CORE_STOPPED
};

static uint8_t states[CONFIG_MAX_CORES];
static uint64_t epoch_tick;
static uint32_t ending; /* 1 more than the index of the core that ends the system */

static uint64_t end_of_patience(void)
{
	return machine_counter() + (PATIENCE_SECONDS * machine_counter_frequency());
}

void smp_stop_self(void)
{
	WCET_EXEMPT(system_ends);
	STORE_RELEASE(&states[machine_core()], CORE_STOPPED);
	machine_stop_core();
}

bool smp_start(unsigned index, uintptr_t entry)
{
	uint64_t give_up = end_of_patience();

	STORE_RELEASE(&states[machine_core()], CORE_RUNNING);
	if (!machine_start_core(index, entry)) {
		return false;
	}
	while (LOAD_ACQUIRE(&states[index]) == CORE_OFF) {
		if (machine_counter() > give_up) {
			return false;
		}
		machine_yield();
	}
	return true;
}

void smp_release(uint64_t epoch)
{
	STORE_RELEASE(&epoch_tick, epoch);
}

uint64_t smp_join(void)
{
	STORE_RELEASE(&states[machine_core()], CORE_RUNNING);
	while (LOAD_ACQUIRE(&epoch_tick) == 0U) {
		smp_stop_if_asked();
		machine_yield();
	}
	return epoch_tick;
}

void smp_stop_others(void)
{
	uint64_t give_up = end_of_patience();
	uint32_t self = machine_core() + 1U;
	uint32_t first = 0;

	/* A core that faults while it ends the system comes here a second time. */
	if (!__atomic_compare_exchange_n(&ending, &first, self, false, __ATOMIC_SEQ_CST, __ATOMIC_SEQ_CST) &&
	    (first != self)) {
		smp_stop_self();
	}
	for (unsigned index = 0; index < CONFIG_MAX_CORES; index++) {
		/* Again and again, as a switch clears a kick. */
		while ((index != machine_core()) && (LOAD_ACQUIRE(&states[index]) == CORE_RUNNING) &&
		       (machine_counter() < give_up)) {
			gic_kick(index);
			machine_yield();
		}
	}
}

void smp_stop_if_asked(void)
{
	if (UNLIKELY(LOAD_ACQUIRE(&ending) != 0U)) {
		smp_stop_self();
	}
}
