/*
 * The dynamic schedulers. A core's vCPUs sleep and wake, and the one with the least key runs:
 *
 *   dedicated, priority   its place in the core's table
 *   deadline              the end of its period
 *   fair                  the time that it has had, divided by its weight
 *
 * A vCPU pays for the switch that takes the core for it, and for the one that follows its going to
 * sleep. So however often it wakes, it takes no more than its budget and two switches from the others.
 */
#ifndef SCHEDULER_SCHEDULER_H
#define SCHEDULER_SCHEDULER_H

#include "object/core.h"
#include "object/vcpu.h"
#include <profile.h>

#if !PROFILE_HAS_SCHEDULER
#include "scheduler/absent.h"
#else

void scheduler_init(struct core *core, struct config_table runs);

/* Chooses the core's current vCPU, if any, and the time at which to choose again. */
void scheduler_choose(struct core *core, uint64_t now);

/* A period is to these vCPUs what a slot is to the others. Returns the end of the running vCPU's. */
uint64_t scheduler_period_end(struct vcpu *vcpu, uint64_t now);

static inline bool scheduler_period_is_over(const struct vcpu *vcpu, uint64_t now)
{
	return now >= vcpu->sched.period_end;
}

/*
 * Whether the current vCPU's next step should wait for the choice that is due within it, so that a sleeper's
 * timer does not wait for the step. The waits come out of what its steps leave over of the longest.
 */
bool scheduler_puts_off_step(struct core *core, uint64_t now);
void scheduler_note_step(struct vcpu *vcpu, uint64_t began);

/* For a device's interrupt. If its owner is one of the core's, wakes it and masks all of its devices. */
bool scheduler_wake_owner(struct core *core, unsigned intid);

uint32_t scheduler_vcpu_count(const struct core *core);
struct vcpu *scheduler_vcpu(const struct core *core, uint32_t index);

#endif

#endif
