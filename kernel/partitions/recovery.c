/* Takes the action that the health monitor has chosen. */
#include "console/console.h"
#include "health/health.h"
#include "modes/modes.h"
#include "object/partition.h"
#include "partitions/partitions.h"
#include "reset/reset.h"
#include "watchdog/watchdog.h"

static void halt_for_failure(struct vcpu *vcpu)
{
	system_note_failure();
	STORE_RELEASE(&vcpu->partition->state, PART_STATE_FAILED);
	partition_halt(vcpu);
}

/*
 * An event may be handled after the partition has halted, and must not bring it back, unless its watchdog
 * still waits for it. Nor is a restart repeated that another vCPU has asked for since the event, unless
 * that was warm and this is cold.
 */
static void restart(struct vcpu *vcpu, enum part_start_reason reason)
{
	const struct partition *partition = vcpu->partition;
	bool done = health_is_outlived(vcpu) &&
		    ((reason == PART_START_WARM_RESTART) || (partition->start_reason == reason));

	if ((!partition->halted || watchdog_misses(partition)) && !done) {
		partition_restart(vcpu, reason);
	}
}

void partition_take_action(struct vcpu *vcpu)
{
	struct config_response response = health_response(vcpu);

	/* First, so that no core sees the partition halted and nothing left to run. */
	if (response.changes_plan != 0U) {
		plan_request(response.plan);
	}
	switch (response.action) {
	case CONFIG_ACTION_IGNORE:
		break;
	case CONFIG_ACTION_PROPAGATE:
		health_propagate(vcpu);
		break;
	case CONFIG_ACTION_WARM_RESTART:
		restart(vcpu, PART_START_WARM_RESTART);
		break;
	case CONFIG_ACTION_COLD_RESTART:
		restart(vcpu, PART_START_COLD_RESTART);
		break;
	case CONFIG_ACTION_HALT_SYSTEM:
	case CONFIG_ACTION_RESET_SYSTEM:
		if (!reset_is_possible() || (response.action == CONFIG_ACTION_HALT_SYSTEM)) {
			system_halt(STATUS_FAILED);
		}
		system_reset((struct reset_cause){PART_RESET_HEALTH_ACTION, vcpu->partition->index,
						  health_event(vcpu)});
	case CONFIG_ACTION_HALT:
	case CONFIG_ACTION_SWITCH_PLAN:
	default:
		halt_for_failure(vcpu);
		break;
	}
	health_note_handled(vcpu);
}
