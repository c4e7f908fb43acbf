#include "trace/trace.h"
#include "console/console.h"
#include "lib/line.h"
#include "object/clock.h"
#include "object/core.h"
#include "object/partition.h"
#include <wcet.h>

#define FORMAT_VERSION 1
#define RESERVED_FOR_HEALTH 8 /* of a vCPU's records, since an event often ends a flood */
#define NAME_HASH_FACTOR 65599U

static struct line output;
static uint64_t lines_printed;

void trace_count(struct vcpu *vcpu)
{
	vcpu->core->trace.sharers++;
}

void trace_init(void)
{
	uint64_t half = config()->trace_size / sizeof(struct trace_record) / 2U;

	if (half == 0U) {
		return;
	}
	for (unsigned index = 0; index < config()->partitions.count; index++) {
		for (unsigned number = 0; number < partition_at(index)->vcpu_count; number++) {
			struct vcpu *vcpu = partition_at(index)->vcpus[number];
			struct core *core = vcpu->core;

			vcpu->trace.is_on = true;
			vcpu->trace.capacity = half / core->trace.sharers;
			vcpu->context.quick_syndrome = UINT32_MAX;
			core->trace.records = (void *)machine_mapped(config()->trace_buffers[core->index]);
			core->trace.schedule.capacity = half;
		}
	}
}

static struct trace_record about(const struct vcpu *vcpu, enum trace_kind kind, uint32_t detail,
				 uint64_t value)
{
	return (struct trace_record){.tick = machine_counter(),
				     .value = value,
				     .detail = detail,
				     .kind = kind,
				     .partition = vcpu->partition->index,
				     .vcpu = (uint8_t)vcpu->number};
}

/* The shares add up to no more than the buffer. */
static struct trace_record *take_record(struct trace_buffer *buffer, struct trace_share *share,
					uint64_t reserved)
{
	if (share->capacity <= reserved) {
		share->dropped++;
		return &buffer->lost;
	}
	share->capacity--;
	return &buffer->records[buffer->length++];
}

OUT_OF_LINE uint64_t *trace_schedule(const struct vcpu *vcpu, enum trace_kind kind, uint32_t slot)
{
	struct trace_record *record = take_record(&vcpu->core->trace, &vcpu->core->trace.schedule, 0);

	*record = about(vcpu, kind, slot, 0);
	return &record->tick;
}

OUT_OF_LINE void trace_plan(struct core *core, uint64_t serial, uint64_t frame, uint32_t plan)
{
	if (core->trace.plan_serial == serial) {
		return;
	}
	core->trace.plan_serial = serial;
	*take_record(&core->trace, &core->trace.schedule, 0) = (struct trace_record){
		.tick = machine_counter(), .value = frame - 1U, .detail = plan, .kind = TRACE_PLAN};
}

OUT_OF_LINE void trace_event(struct vcpu *vcpu, enum trace_kind kind, uint32_t detail, uint64_t value)
{
	if (trace_is_on(vcpu)) {
		WCET_ONLY_IF(trace);
		*take_record(&vcpu->core->trace, &vcpu->trace,
			     (kind == TRACE_HEALTH) ? 0 : RESERVED_FOR_HEALTH) =
			about(vcpu, kind, detail, value);
	}
}

void trace_port(struct vcpu *vcpu, uint32_t call, uint64_t handle)
{
	struct trace_record *record = take_record(&vcpu->core->trace, &vcpu->trace, RESERVED_FOR_HEALTH);

	WCET_ONLY_IF(trace);
	*record = about(vcpu, TRACE_PORT, (uint32_t)lesser(handle, UINT32_MAX), vcpu->context.guest.x[0]);
	record->call = (uint8_t)call;
}

static uint32_t hash_name(uint32_t hash, const char *name)
{
	do {
		hash = (hash * NAME_HASH_FACTOR) + (uint8_t)*name;
	} while (*name++ != '\0');
	return hash;
}

/* Records hold only numbers. This tells whether a description gives them the right names. */
static uint32_t hash_names(void)
{
	uint32_t hash = hash_name(0, config()->name);

	for (unsigned index = 0; index < config()->partitions.count; index++) {
		const struct config_partition *partition = config_partition(index);
		const struct config_port *ports = config_records(partition->ports);

		hash = hash_name(hash, partition->name);
		for (unsigned handle = 0; handle < partition->ports.count; handle++) {
			hash = hash_name(hash, ports[handle].name);
		}
	}
	for (unsigned index = 0; index < config()->plans.count; index++) {
		hash = hash_name(hash, config_plan(index)->name);
	}
	return hash;
}

static void print(unsigned core, struct trace_record record)
{
	uint64_t words[4] = {(lines_printed++ << 8) | core};

	record.tick = clock_guest_time(record.tick);
	(void)memcpy(&words[1], &record, sizeof(record));
	line_add_number(&output, KERNEL_PREFIX "trace: v", FORMAT_VERSION, 10);
	for (unsigned index = 0; index < LENGTH(words); index++) {
		line_add_number(&output, " ", words[index], 16);
	}
	line_add_number(&output, " ", machine_crc32((const uint8_t *)words, sizeof(words)), 16);
	console_send_and_wait(&output);
}

_Static_assert(sizeof(struct trace_record) == 3 * sizeof(uint64_t), "a line holds three words of it");

static void print_core(unsigned core, uint64_t tick)
{
	const struct trace_buffer *buffer = &core_at(core)->trace;

	for (uint64_t index = 0; index < buffer->length; index++) {
		print(core, buffer->records[index]);
	}
	if (buffer->schedule.dropped != 0U) {
		print(core, (struct trace_record){.tick = tick,
						  .value = buffer->schedule.dropped,
						  .kind = TRACE_SCHEDULE_DROPPED});
	}
}

void trace_print(uint64_t tick)
{
	if (config()->trace_size == 0U) {
		return;
	}
	print(0, (struct trace_record){.tick = tick,
				       .value = config()->counter_frequency,
				       .detail = hash_names(),
				       .kind = TRACE_BEGIN});
	for (unsigned core = 0; core < CONFIG_MAX_CORES; core++) {
		print_core(core, tick);
	}
	for (unsigned index = 0; index < config()->partitions.count; index++) {
		for (unsigned number = 0; number < partition_at(index)->vcpu_count; number++) {
			const struct vcpu *vcpu = partition_at(index)->vcpus[number];
			struct trace_record record = about(vcpu, TRACE_VCPU_DROPPED, 0, vcpu->trace.dropped);

			record.tick = tick;
			if (record.value != 0U) {
				print(vcpu->core->index, record);
			}
		}
	}
	print(0, (struct trace_record){.tick = tick, .kind = TRACE_END});
}
