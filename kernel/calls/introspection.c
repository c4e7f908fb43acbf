#include "calls/introspection.h"
#include "areas/areas.h"
#include "modes/modes.h"
#include "object/clock.h"
#include "object/continuation.h"
#include "object/core.h"
#include "object/guest_copy.h"
#include "object/partition.h"
#include "scheduler/scheduler.h"
#include "time/time.h"
#include "vcpus/vcpus.h"
#include <board.h>
#include <speculation.h>
#include <wcet.h>

#define INTERRUPTS_IN_A_PIECE 2U

int64_t introspect_identity(const struct vcpu *vcpu, struct guest_address destination)
{
	const struct partition *partition = vcpu->partition;
	struct part_identity record = {
		.ram_size = areas_ram(&vcpu->ram_range, vcpu->ram_size).size,
		.device_tree = partition->config->device_tree,
		.restart_count = partition->restart_count,
		.start_reason = partition->start_reason,
		.vcpu_count = vcpu_count_of(partition),
		.gic_version = BOARD_GIC_VERSION,
		.resource_count = partition->config->resources.count,
		.bus_address = partition->config->bus_address,
		.counter_erratum = BOARD_COUNTER_ERRATUM,
	};

	call_give_way(vcpu);
	(void)memcpy(record.name, partition->config->name, sizeof(record.name));
	return guest_write_record(vcpu, destination, &record, sizeof(record));
}

int64_t introspect_plan_name(const struct vcpu *vcpu, struct guest_address destination)
{
	uint32_t plan = plan_current(vcpu->core);
	int64_t error = guest_write_record(vcpu, destination, config_plan(plan)->name, PART_NAME_SIZE);

	return (error != 0) ? error : (int64_t)plan;
}

int64_t introspect_resource(const struct vcpu *vcpu, uint64_t number, struct guest_address destination,
			    uint64_t skipped)
{
	const struct config_partition *partition = vcpu->partition->config;

	if (number >= partition->resources.count) {
		return PART_E_ARGUMENT;
	}
	number = CONFINED(number, partition->resources.count);

	const struct config_resource *described =
		(const struct config_resource *)config_records(partition->resources) + number;
	struct part_resource record = {
		.kind = described->kind,
		.writable = described->writable,
		.cached = described->cached,
		.address = described->address,
		.size = described->size,
		.bus_address = described->bus_address,
		.interrupt_total = described->interrupt_count,
		.bar_orders = BOARD_HAS_PCI ? described->bar_orders : 0U,
	};
	const struct config_interrupt *interrupts = config_records(partition->interrupts);
	unsigned count = 0;

	call_give_way(vcpu);
	(void)memcpy(record.name, described->name, sizeof(record.name));
	WCET_LOOP(interrupt_listed, INTERRUPTS_IN_A_PIECE);
	for (uint64_t index = skipped;
	     (index < described->interrupt_count) && (count < LENGTH(record.interrupts)); index++) {
		const struct config_interrupt *each =
			&interrupts[described->first_interrupt + CONFINED(index, described->interrupt_count)];

		if ((count % INTERRUPTS_IN_A_PIECE) == 0U) {
			WCET_LOOP(interrupt_listed, INTERRUPTS_IN_A_PIECE);
			call_give_way(vcpu);
		}
		WCET_TURN(interrupt_listed);
		record.edge_interrupts |= (uint32_t)each->is_edge << count;
		record.interrupts[count] = each->intid;
		count++;
	}
	record.interrupt_count = (uint8_t)count;
	return guest_write_record(vcpu, destination, &record, sizeof(record));
}

static const struct config_vcpu *config_of(const struct vcpu *vcpu)
{
	const struct config_vcpu *vcpus = config_records(vcpu->partition->config->vcpus);

	return &vcpus[vcpu_number(vcpu)];
}

int64_t introspect_time(struct vcpu *vcpu, struct guest_address destination)
{
	const struct core *core = vcpu->core;
	uint64_t now = machine_counter();
	struct part_time_status record = {.now = clock_guest_time(now), .plan = plan_current(core)};

	if (!core_is_dynamic(core)) {
		uint64_t start = plan_window_start(core);

		record.origin = plan_origin(core);
		record.frozen_ticks = plan_ticks_spent_for_call(vcpu, config_of(vcpu)->frozen_plans);
		call_give_way(vcpu);
		record.slot_start = clock_guest_time(start);
		record.slot_end = clock_guest_time(plan_window_end(core));
		record.usable_ticks = vcpu->last_step - lesser(vcpu->last_step, start + vcpu->switch_ticks);
	} else {
		call_give_way(vcpu);
		record.slot_end = clock_guest_time(scheduler_period_end(vcpu, now));
	}
	record.token = vcpu->slots_begun;
	return guest_write_record(vcpu, destination, &record, sizeof(record));
}

int64_t introspect_timing(const struct vcpu *vcpu, uint64_t plan, struct guest_address destination)
{
	const struct config_partition *partition = vcpu->partition->config;

	if (plan >= config()->plans.count) {
		return PART_E_DENIED;
	}

	unsigned index = (unsigned)CONFINED(plan, config()->plans.count);

	if (!is_member(partition->scheduling_plans | partition->granted_plans, index)) {
		return PART_E_DENIED;
	}

	const struct config_timing *timings = config_records(config_of(vcpu)->timings);
	const struct config_timing *timing = &timings[index];
	struct part_plan_timing record = {
		.frame_ns = (int64_t)timing->frame_ns,
		.period_ns = (int64_t)timing->period_ns,
		.offset_ns = (int64_t)timing->offset_ns,
		.deadline_ns = (int64_t)timing->deadline_ns,
		.duration_ns = (int64_t)timing->duration_ns,
		.share_ns = (int64_t)timing->share_ns,
		.frame_fraction = timing->frame_fraction,
		.period_fraction = timing->period_fraction,
		.kind = timing->kind,
	};

	call_give_way(vcpu);
	(void)memcpy(record.name, config_plan(index)->name, sizeof(record.name));
	return guest_write_record(vcpu, destination, &record, sizeof(record));
}

int64_t introspect_slot(struct vcpu *vcpu)
{
	uint64_t *results = vcpu->context.guest.x;
	uint64_t now = machine_counter();
	int64_t slot = 0;

	if (UNLIKELY(core_is_dynamic(vcpu->core))) {
		uint64_t period_end = scheduler_period_end(vcpu, now);

		call_give_way(vcpu); /* beginning a period is a piece of its own */
		results[1] = clock_guest_time(
			(vcpu->last_step == NEVER)
				? period_end
				: lesser(period_end, vcpu->last_step + config()->step_ticks));
	} else {
		results[1] = clock_guest_time(plan_window_end(vcpu->core));
		slot = plan_window_slot(vcpu->core);
	}
	results[2] = vcpu->executed + (now - vcpu->awake_since);
	results[3] = plan_current(vcpu->core);
	return slot;
}
