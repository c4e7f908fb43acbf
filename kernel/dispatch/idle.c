#include "dispatch/idle.h"
#include "console/console.h"
#include "dispatch/irq.h"
#include "interrupts/interrupts.h"
#include "modes/modes.h"
#include "object/core.h"
#include "object/partition.h"
#include "padding/padding.h"
#include "partitions/partitions.h"
#include "scheduler/scheduler.h"
#include "watchdog/watchdog.h"
#include <wcet.h>

/* A scheduled core's own come first. So while one of them lives, none can time the halt of another core's. */
static const struct partition *watched(const struct core *core, uint32_t index)
{
	uint32_t own = scheduler_vcpu_count(core);

	return (index < own) ? scheduler_vcpu(core, index)->partition : partition_at(index - own);
}

/* It looks at one partition in a step. A watchdog may bring back one that it has passed, so it goes round
 * twice. */
static enum outcome halt_if_none_is_alive(struct core *core)
{
	uint32_t plan = plan_last_change(core)->plan;

	WCET_POINT(life_sought);
	/* A sleeper is alive, and its time must not show which others are. */
	if ((core->current != NULL) && partition_is_alive(core->current->partition, plan)) {
		return DONE;
	}

	uint32_t count = scheduler_vcpu_count(core) + config()->partitions.count;
	bool again = watchdog_may_be_on() && (core->first_alive >= count);
	uint32_t index = again ? (core->first_alive - count) : core->first_alive;

	if (index < count) {
		if (partition_is_alive(watched(core, index), plan)) {
			if (again) {
				core->first_alive = 0;
			}
			return DONE;
		}
		core->first_alive++;
		return REPEAT;
	}
	if (plan_is_settled(core)) {
		system_finish();
	}
	return DONE;
}

/* A wait may end for no reason. So whatever has woken the core is left pending, and takes the short path. */
static void await_interrupt(struct vcpu *vcpu, uint64_t until)
{
	if (!vgic_has_pending()) {
		machine_set_timer(until);
		WCET_POINT(sleeper_waits);
		machine_wait_for_interrupt();
		if (machine_counter() >= until) {
			return;
		}
	}
	vcpu_interrupt_wait(vcpu);
}

/* A step of draining the console must not hold up the sleeper, whose time it is. */
static bool is_about_to_wake(const struct vcpu *sleeper, uint64_t now)
{
	return vgic_has_pending() || (vgic_next_timer(sleeper) < (now + config()->step_ticks));
}

/* With a flow policy, only where no wake-up could show the step: in a slot's sleep or a gap, with nothing to
 * come. */
static bool may_drain(const struct core *core, bool awaits_interrupt, uint64_t now)
{
	const struct vcpu *vcpu = core->current;

	if (padding_is_on()) {
		return !core_is_dynamic(core) && !awaits_interrupt &&
		       ((vcpu == NULL) || (vcpu->alarm >= core->end));
	}
	return !(awaits_interrupt && is_about_to_wake(vcpu, now));
}

/* The search for a partition that lives, and a sweep, may each take a step. */
OUT_OF_LINE static bool another_step_fits(const struct core *core)
{
	if ((machine_counter() + config()->step_ticks) >= core->end) {
		return false;
	}
	WCET_POINT(idle_step_fits);
	return true;
}

OUT_OF_LINE void idle_step(struct core *core, uint64_t now)
{
	struct vcpu *vcpu = core->current;
	uint64_t until = (vcpu != NULL) ? lesser(core->end, vcpu->alarm) : core->end;
	bool awaits_interrupt = (vcpu != NULL) && work_has(vcpu, WORK(AWAIT_INTERRUPT));
	enum outcome outcome = DONE;

	/* Who awaits an interrupt is alive, or else is about to hear of its stop. */
	if (!awaits_interrupt && (halt_if_none_is_alive(core) == REPEAT)) {
		outcome = REPEAT;
	} else if (console_sweep_is_due(core) && may_drain(core, awaits_interrupt, now) &&
		   another_step_fits(core)) {
		WCET_POINT(idle_sweep);
		outcome = console_sweep_step(core, awaits_interrupt || core_is_dynamic(core));
	}

	if (outcome == BLOCKED) {
		until = lesser(until, now + config()->console_ticks);
	}
	if ((outcome == REPEAT) || (outcome == PAUSED)) {
		/* In the plans, a guest's interrupt stays pending unless that guest waits for it. */
		if ((awaits_interrupt || core_is_dynamic(core)) && another_step_fits(core)) {
			interrupt_poll(core);
		}
	} else if (awaits_interrupt) {
		await_interrupt(vcpu, until);
	} else {
		interrupt_sleep_until(core, until);
	}
}
