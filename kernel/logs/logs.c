#include "logs/logs.h"
#include "health/health.h"
#include "modes/modes.h"
#include "object/clock.h"
#include "object/continuation.h"
#include "object/guest_copy.h"
#include "object/partition.h"
#include <speculation.h>
#include <wcet.h>

void health_log_add(const struct vcpu *vcpu)
{
	const struct health_report *report = health_report_of(vcpu);
	struct health_log *log = (void *)machine_mapped(vcpu->partition->config->health_log);
	struct part_health_entry *entry = &log->entries[log->events % HEALTH_LOG_ENTRIES];

	/* A reader that sees any of this entry must also see the count that says its entry is in use. */
	__atomic_thread_fence(__ATOMIC_RELEASE);
	*entry = (struct part_health_entry){
		.sequence = log->events,
		.time = clock_guest_time(machine_counter()),
		.pc = report->fault.pc,
		.address = report->fault.address,
		.resets = persistent_record()->resets,
		.code = report->fault.code,
		.event = report->fault.event,
		.action = report->response.action,
		.access = report->fault.access,
		.vcpu = (uint8_t)vcpu->number,
		.message_length = report->message_length,
	};
	(void)memcpy(entry->message, report->message, report->message_length);
	STORE_RELEASE(&log->events, log->events + 1U);
}

static int64_t check_reader(const struct vcpu *reader, uint64_t number)
{
	if (!partition_has_right(reader->partition, CONFIG_RIGHT_READ_HEALTH_LOG)) {
		return PART_E_DENIED;
	}
	return (number < config()->partitions.count) ? 0 : PART_E_ARGUMENT;
}

static const struct health_log *log_of(uint64_t number)
{
	return (const void *)machine_mapped(config_partition(number)->health_log);
}

static uint32_t state_of(const struct partition *partition, unsigned plan)
{
	uint32_t state = LOAD_ACQUIRE(&partition->state);

	if ((state == PART_STATE_HALTED) || (state == PART_STATE_FAILED)) {
		return state;
	}
	if (!is_member(partition->config->scheduling_plans, plan)) {
		return PART_STATE_FROZEN;
	}
	return (state == PART_STATE_RUNNING) ? PART_STATE_RUNNING : PART_STATE_STARTING;
}

int64_t health_log_status(const struct vcpu *reader, uint64_t number, struct guest_address destination)
{
	int64_t error = check_reader(reader, number);

	if (error != 0) {
		return error;
	}
	AWAIT_CHECKS();
	call_give_way(reader);

	const struct partition *partition = partition_at(number);
	const struct persistent_record *record = persistent_record();
	struct part_health_status status = {
		.events = LOAD_ACQUIRE(&log_of(number)->events),
		.resets = record->resets,
		.reset_cause = record->cause.kind,
		.reset_partition = record->cause.partition,
		.reset_event = record->cause.event,
		.state = state_of(partition, plan_current(reader->core)),
		.restart_count = LOAD_ACQUIRE(&partition->restart_count),
	};

	call_give_way(reader);
	(void)memcpy(status.name, partition->config->name, sizeof(status.name));
	call_give_way(reader);
	WCET_LOOP_BY(overruns_added, vcpus, 0);
	for (unsigned left = partition->vcpu_count; left > 0U; left--) {
		WCET_TURN(overruns_added);
		status.slot_overruns += LOAD_ACQUIRE(&partition->vcpus[left - 1U]->context.late_entries);
	}
	return guest_write_record(reader, destination, &status, sizeof(status));
}

enum outcome health_log_read(struct vcpu *reader, uint64_t number, uint64_t least_sequence,
			     struct guest_address destination)
{
	int64_t error = check_reader(reader, number);

	if (error != 0) {
		return vcpu_answer(reader, error);
	}
	AWAIT_CHECKS();

	const struct health_log *log = log_of(number);
	uint64_t events = LOAD_ACQUIRE(&log->events);
	uint64_t sequence = greater(least_sequence, events - lesser(events, PART_HEALTH_LOG_LENGTH));

	if (sequence >= events) {
		return vcpu_answer(reader, PART_E_EMPTY);
	}
	call_give_way(reader);

	struct part_health_entry entry = log->entries[sequence % HEALTH_LOG_ENTRIES];

	__atomic_thread_fence(__ATOMIC_ACQUIRE);
	if ((LOAD_ACQUIRE(&log->events) - sequence) > PART_HEALTH_LOG_LENGTH) {
		return REPEAT;
	}
	return vcpu_answer(reader, guest_write_record(reader, destination, &entry, sizeof(entry)));
}
