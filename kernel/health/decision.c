/* Chooses an event's response. */
#include "health/health.h"
#include "health/log.h"
#include "health/persistent.h"
#include "health/rule.h"
#include "object/clock.h"
#include "object/partition.h"
#include "trace/trace.h"

static bool needs_the_program(const struct config_response *response)
{
	return (response->action == CONFIG_ACTION_PROPAGATE) ||
	       (response->action == CONFIG_ACTION_WARM_RESTART) ||
	       (response->action == CONFIG_ACTION_COLD_RESTART);
}

/* Nothing that leads back to the same load is done twice, so that damage which stays has an end. */
static void respond_to_damage(struct partition *partition, struct config_response *response)
{
	bool never_whole = partition->image == IMAGE_UNCHECKED;

	if (partition->image == IMAGE_DAMAGED) {
		*response = (struct config_response){.action = CONFIG_ACTION_HALT};
		return;
	}
	partition->image = IMAGE_DAMAGED;
	if (needs_the_program(response) ||
	    (never_whole && (response->action == CONFIG_ACTION_RESET_SYSTEM))) {
		*response = partition->config->health[PART_EVENT_HARDWARE_FAULT].then;
	}
	if (needs_the_program(response)) {
		response->action = CONFIG_ACTION_HALT;
	}
	if (never_whole && (response->action == CONFIG_ACTION_RESET_SYSTEM)) {
		response->action = CONFIG_ACTION_HALT_SYSTEM;
	}
}

void health_decide(struct vcpu *vcpu)
{
	const struct config_partition *described = vcpu->partition->config;
	struct health_log *log = (void *)machine_mapped(described->health_log);
	unsigned event = vcpu->report.fault.event;
	const struct config_health_rule *rule = &described->health[event];

	vcpu->report.response =
		health_rule_apply(rule, &log->responses_taken[event], (void *)machine_mapped(rule->history),
				  persistent_record()->earlier_ticks + clock_guest_time(machine_counter()));
	if (is_damaged_image(&vcpu->report.fault)) {
		respond_to_damage(vcpu->partition, &vcpu->report.response);
	}
	if ((vcpu->report.fault.origin == FROM_ENDING) && health_lets_it_go_on(vcpu)) {
		vcpu->report.response.action = CONFIG_ACTION_HALT;
	}
	trace_event(vcpu, TRACE_HEALTH, event | ((unsigned)vcpu->report.response.action << 8),
		    vcpu->report.fault.pc);
}
