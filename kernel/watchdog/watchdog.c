#include "watchdog/watchdog.h"
#include "health/health.h"
#include "modes/modes.h"
#include "object/partition.h"
#include <wcet.h>

static void follow_deadline(struct vcpu *vcpu)
{
	uint64_t deadline = LOAD_ACQUIRE(&vcpu->partition->watchdog_deadline);

	vcpu_set_alarm(vcpu, ALARM_WATCHDOG,
		       (deadline == NEVER) ? NEVER : (deadline + vcpu->watchdog.frozen_ticks));
}

static bool has_expired(const struct vcpu *vcpu, uint64_t now)
{
	return (now - vcpu->watchdog.frozen_ticks) >= LOAD_ACQUIRE(&vcpu->partition->watchdog_deadline);
}

void watchdog_start(struct vcpu *vcpu, uint64_t tick)
{
	struct partition *partition = vcpu->partition;

	STORE_RELEASE(&partition->watchdog_deadline,
		      tick - vcpu->watchdog.frozen_ticks + partition->config->watchdog_ticks);
	follow_deadline(vcpu);
}

/* A kick that comes too late does not hide the miss. */
void watchdog_kick(struct vcpu *vcpu)
{
	uint64_t now = machine_counter();

	if (watchdog_is_on(vcpu->partition) && !has_expired(vcpu, now)) {
		watchdog_start(vcpu, now);
	}
}

void watchdog_thaw(struct vcpu *vcpu)
{
	uint32_t without_time = ~vcpu->partition->config->scheduling_plans & LOW_BITS(config()->plans.count);

	WCET_LOOP_BY(plan_timed, plans, 0);
	vcpu->watchdog.frozen_ticks = plan_ticks_spent(without_time);
	follow_deadline(vcpu);
}

void watchdog_check(struct vcpu *vcpu)
{
	uint64_t now = machine_counter();

	if ((vcpu->power != POWER_ON) && !vcpu->partition->is_missed) {
		return;
	}

	bool expired = has_expired(vcpu, now);

	if (expired) {
		WCET_POINT(watchdog_expires);
		health_raise_from_outside(vcpu, PART_EVENT_DEADLINE_MISS);
	}
	if (expired || (LOAD_ACQUIRE(&vcpu->partition->watchdog_deadline) == NEVER)) {
		watchdog_start(vcpu, now);
	} else {
		follow_deadline(vcpu);
	}
}
