/* kernel/health, kernel/logs and kernel/reset */

/* ---- The memory that a reset keeps. Nothing is assumed of what it holds. ---- */

FACT(config_header, kept_size, bounds)
{
	ASSUME("arena", IS_WHOLE_LINES(record->kept_size) && record->kept_size <= MOST_MAPPED);
}

uint8_t *MODEL_IN(machine_mapped, persistent_record)(uint64_t offset)
{
	CHECK(offset == the_header.state_size);
	return NEW_BYTES(the_header.kept_size);
}

/* Not a constant, which CBMC would spell out byte by byte. */
extern const uint32_t the_log_size;

uint8_t *MODEL_OF(machine_mapped, health_log)(uint64_t offset)
{
	ASSUME("arena", the_log_size == CONFIG_HEALTH_LOG_SIZE);
	return NEW_BYTES(the_log_size);
}

uint8_t *MODEL_OF(machine_mapped, history)(uint64_t offset)
{
	struct config_health_rule rule = the_record.health[the_vcpu.report.fault.event];

	RELIES_ON("arena");
	CHECK(offset == rule.history);
	return NEW_BYTES(rule.within_ticks != 0 ? rule.limit * sizeof(uint64_t) : 0);
}

/* ---- Events ---- */

bool is_response(struct config_response response)
{
	return response.action <= CONFIG_ACTION_RESET_SYSTEM && response.plan < the_header.plans.count;
}

FACT(config_partition, health, responses)
{
	for (unsigned event = 0; event < CONFIG_EVENT_COUNT; event++) {
		ASSUME("health-rules",
		       is_response(record->health[event].first) && is_response(record->health[event].then));
	}
}

#define IS_FAULT(fault) ((fault).event < CONFIG_EVENT_COUNT && (fault).access <= PART_ACCESS_EXECUTE)

INVARIANT(vcpu, report, valid)
{
	HOLDS(IS_FAULT(vcpu->report.fault) && is_response(vcpu->report.response));
	HOLDS(vcpu->report.message_length <= PART_ERROR_MESSAGE_MAX &&
	      vcpu->report.line.length <= LINE_CAPACITY);
}

CONTRACT(health_raise)
{
	OBJECT(fault);
	REQUIRES(IS_FAULT(*fault));
	CALL;
	ENSURES(vcpu->report.message_length == 0);
}

CONTRACT(health_raise_from_outside)
{
	REQUIRES((unsigned)event < CONFIG_EVENT_COUNT);
	CALL;
}

CONTRACT(health_event_name)
{
	REQUIRES((unsigned)event < CONFIG_EVENT_COUNT);
	CALL;
	TEXT(result);
}

UNROLL(raise_ending, 1, 10);

LOOP(add_some_of_message, 1)
{
	CHANGES(report->line);
	HOLDS(report->line.length <= LINE_CAPACITY && report->message_length >= last);
}

FAULT(health_rule_apply, "rule->limit == 0", "rule->limit == 1");
FAULT(health_raise_caught, "access > PART_ACCESS_EXECUTE", "access > PART_ACCESS_EXECUTE + 1");

#if PROFILE_HAS_LOGS
LOOP(health_log_status, 1)
{
	HOLDS(left <= partition->vcpu_count);
}
#endif

/* ---- A reset ---- */

bool is_cause(struct reset_cause cause)
{
	return (cause.kind == PART_RESET_KERNEL_FAULT || cause.partition < the_header.partitions.count) &&
	       (cause.kind != PART_RESET_HEALTH_ACTION || cause.event < CONFIG_EVENT_COUNT);
}

#if PROFILE_HAS_RESET
SIMPLIFY(reset_board);

CONTRACT(reset_board)
{
	REQUIRES(is_cause(cause));
	CALL;
}

CONTRACT(use_up_reset_limits)
{
	A_RECORD(partition);
	CALL;
}

UNROLL(use_up_reset_limits, 1, CONFIG_EVENT_COUNT);
#endif
