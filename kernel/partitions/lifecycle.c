#include "companion/companion.h"
#include "devices/devices.h"
#include "dma/dma.h"
#include "health/health.h"
#include "interrupts/interrupts.h"
#include "modes/modes.h"
#include "object/partition.h"
#include "partitions/partitions.h"
#include "vcpus/vcpus.h"
#include "watchdog/watchdog.h"
#include <wcet.h>

static void stop_every_vcpu(struct vcpu *caller)
{
	struct partition *partition = caller->partition;
	unsigned count = vcpu_count_of(partition);

	partition->is_missed = false;
	dma_stop(caller);
	vgic_shut_down(partition);
	WCET_LOOP_BY(vcpu_stopped, vcpus, 0);
	for (unsigned number = 0; number < count; number++) {
		struct vcpu *vcpu = vcpu_sibling(caller, number);

		WCET_TURN(vcpu_stopped);
		vcpu->power = POWER_OFF;
		STORE_RELEASE(&vcpu->requests.each[REQUEST_START], 0);
		STORE_RELEASE(&vcpu->requests.each[REQUEST_RESTART], 0);
		vcpu_request(caller, vcpu, REQUEST_STOP);
	}
}

void partition_halt(struct vcpu *caller)
{
	stop_every_vcpu(caller);
	if (caller->partition->state != PART_STATE_FAILED) {
		STORE_RELEASE(&caller->partition->state, PART_STATE_HALTED);
	}
	STORE_RELEASE(&caller->partition->halted, true);
}

void partition_run_out(struct vcpu *caller)
{
	partition_halt(caller);
	caller->partition->is_missed = watchdog_is_on(caller->partition);
}

void partition_restart(struct vcpu *caller, enum part_start_reason reason)
{
	struct partition *partition = caller->partition;

	stop_every_vcpu(caller);
	/* A warm restart that interrupts a cold one finds no RAM worth keeping, and nor does Linux. */
	partition->needs_loading |=
		(reason == PART_START_COLD_RESTART) || (partition->config->is_linux != 0U);
	partition->start_reason = partition->needs_loading ? PART_START_COLD_RESTART : reason;
	STORE_RELEASE(&partition->restart_count, partition->restart_count + 1U);
	STORE_RELEASE(&partition->state, PART_STATE_STARTING);
	STORE_RELEASE(&partition->halted, false);
	vcpu_request(caller, vcpu_sibling(caller, 0), REQUEST_RESTART);
}

/* If several plans have come and gone while it had no time, it ends up as if it had been through each. */
void partition_enter_plan(struct vcpu *caller)
{
	WCET_LOOP_BY(plan_entered, plans, 0); /* a plan is in at most one of the three sets */

	struct partition *partition = caller->partition;
	uint64_t halt = plan_last_entered(partition->config->halting_plans);
	uint64_t cold = plan_last_entered(partition->config->cold_plans);
	uint64_t restart = greater(cold, plan_last_entered(partition->config->warm_plans));

	if (greater(halt, restart) <= partition->entries_taken) {
		return;
	}
	partition->needs_loading |= cold > partition->entries_taken;
	if (halt > restart) {
		partition_halt(caller);
	} else {
		partition_restart(caller, PART_START_WARM_RESTART);
	}
	STORE_RELEASE(&partition->entries_taken, greater(halt, restart));
}

/* Its action may reset the system, change the plan or make the status a failure. */
static bool has_unhandled_event(const struct partition *partition)
{
	WCET_LOOP_BY(event_sought, vcpus, 0);
	for (unsigned number = 0; number < vcpu_count_of(partition); number++) {
		WCET_TURN(event_sought);
		if (health_has_unhandled_event(partition->vcpus[number])) {
			return true;
		}
	}
	return false;
}

bool partition_is_alive(const struct partition *partition, unsigned plan)
{
	return is_member(partition->config->scheduling_plans, plan) &&
	       (plan_has_entry_due(partition) || !LOAD_ACQUIRE(&partition->halted) ||
		has_unhandled_event(partition));
}

void partition_reset(struct partition *partition)
{
	struct vcpu *first = partition->vcpus[0];

	vgic_reset(partition);
	vuart_reset(partition);
	companion_reset(partition);
	STORE_RELEASE(&partition->watchdog_deadline, NEVER);
	first->power = POWER_STARTING;
	first->entry = partition->config->entry;
	first->argument = partition->config->device_tree;
}

void partition_finish_restart(struct vcpu *first)
{
	struct partition *partition = first->partition;

	if (!dma_begin_draining(first)) {
		return;
	}
	partition_reset(partition);
	if (passthrough_has_any(first)) {
		work_add(first, WORK(CLEAR_DEVICE_IRQS));
	}
	/* It starts with its MMU off, so what it finds in RAM must not be in the caches alone. */
	loader_begin(first, partition->needs_loading ? WORK(LOAD) : WORK(CLEAN));
	work_add(first, WORK(START));
}
