/* A partition: what its vCPUs share. */
#ifndef OBJECT_PARTITION_H
#define OBJECT_PARTITION_H

#include "companion/state.h"
#include "console/state.h"
#include "devices/state.h"
#include "dma/state.h"
#include "input/state.h"
#include "interrupts/state.h"
#include "object/vcpu.h"
#include "routing/state.h"
#include "sharing/state.h"
#include <config_layout.h>

/* What the last load since boot found. */
enum image {
	IMAGE_UNCHECKED,
	IMAGE_WHOLE,
	IMAGE_DAMAGED
};

/*
 * The lock covers everything here, and the vCPUs' virtual interrupt state. Only the partition's
 * own vCPUs take it, for one step at a time. It is taken before the UART's lock, never after.
 */
struct partition {
	const struct config_partition *config;
	struct lock lock;
	uint32_t vcpu_count;
	struct vcpu *vcpus[CONFIG_MAX_VCPUS];
	/* For each core, the vCPU whose translations and code its TLB and instruction cache may hold. */
	const struct vcpu *last_on_core[CONFIG_MAX_CORES];

	uint8_t index;
	bool halted;
	bool is_missed; /* it has halted without saying that it meant to, so its watchdog runs on */
	uint8_t state;  /* enum part_state, for readers of the health log; 0 before its first start */
	bool needs_loading;
	uint8_t image; /* enum image */
	uint8_t start_reason;
	uint32_t restart_count;
	uint64_t watchdog_deadline; /* on its own clock, or NEVER; a kick takes no lock */
	uint64_t entries_taken;     /* the serial of the last change of plan whose OnEntry has been taken */

	/* Each belongs to the subject that declares its type, and no other looks inside. */
	struct vgic_distributor distributor;
	struct doorbells doorbells;
	struct vuart vuart;
	struct input input;
	struct console_buffer output;
	struct dma dma;
	struct moves moves;
	struct companion_link companion;
};

_Static_assert(sizeof(struct partition) <= CONFIG_PARTITION_STATE_SIZE,
	       "the compiler leaves it no more space");

struct partition *partition_at(unsigned index);

static inline bool partition_has_right(const struct partition *partition, uint32_t right)
{
	return (partition->config->rights & right) != 0U;
}

/* The plans that have an OnEntry for it. */
static inline uint32_t partition_entry_plans(const struct partition *partition)
{
	return partition->config->halting_plans | partition->config->warm_plans |
	       partition->config->cold_plans;
}

#endif
