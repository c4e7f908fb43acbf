/*
 * A partition's watchdog. Its clock stands still while a plan gives the partition no time. Each vCPU has an
 * alarm for the deadline as it last saw it, so a kick need not tell the others.
 */
#ifndef WATCHDOG_WATCHDOG_H
#define WATCHDOG_WATCHDOG_H

#include "object/partition.h"
#include <profile.h>

#if !PROFILE_HAS_WATCHDOG
#include "watchdog/absent.h"
#else

static inline bool watchdog_may_be_on(void)
{
	return true;
}

static inline bool watchdog_is_on(const struct partition *partition)
{
	return partition->config->watchdog_ticks != 0U;
}

/* Whether it runs on, though the partition has halted. */
static inline bool watchdog_misses(const struct partition *partition)
{
	return partition->is_missed;
}

/* For a vCPU whose first instruction runs at that tick. */
void watchdog_start(struct vcpu *vcpu, uint64_t tick);
void watchdog_kick(struct vcpu *vcpu);
/* After a change of plan. */
void watchdog_thaw(struct vcpu *vcpu);

/* With the partition's lock held. Starts it, raises deadline-miss, or only moves the alarm. */
void watchdog_check(struct vcpu *vcpu);

#endif

#endif
