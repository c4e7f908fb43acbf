/* What the variants' cases have beside the mock machine: system registers, firmware and a board's devices. */
#ifndef VARIANTS_H
#define VARIANTS_H

#include "cases/cases.h"
#include <smmu.h>

/* ---- processor.c ---- */

/* By the name that the kernel gives it. Those that no case has set are a Cortex-A53's, or 0. */
uint64_t *system_register(const char *name);

struct mock_processor {
	const char *last_instruction; /* of those in assembly of their own */
	const void *table;            /* NULL while the MMU is off */
	const char *gic_problem;
	unsigned released_cores; /* how often the spin table was written */
	unsigned random_calls;
	uint64_t cores_set_up;
};

extern struct mock_processor mock_processor;

/* As entry/vectors.S, for the running guest. Each returns once some guest runs, or the power is off. */
void enter_kernel(void (*entry)(struct vcpu *));
void take_trap(uint64_t esr);

/* ---- devices.c ---- */

#define MOCK_EVENTS 512

struct mock_devices {
	uint32_t wrong_bits[512][CONFIG_PCI_SPACE_WORDS]; /* by requester */
	uint64_t bar_sizes[512][CONFIG_PCI_BARS];
	bool may_do_dma[512];
	unsigned quiesced[512];
	unsigned ports_opened;
	bool is_no_root_port, bars_do_not_fit;

	uint32_t closed, muted; /* sets of contexts */
	uint64_t settles_at;
	struct smmu_event events[MOCK_EVENTS];
	unsigned events_made, events_taken;

	unsigned feeds;
	uint32_t watchdog_load; /* 0 while it is stopped */
};

extern struct mock_devices mock_devices;

#endif
