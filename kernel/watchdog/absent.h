/* What stands in for watchdog/ in a kernel without it. */
#ifndef WATCHDOG_ABSENT_H
#define WATCHDOG_ABSENT_H

static inline bool watchdog_may_be_on(void)
{
	return false;
}

static inline bool watchdog_is_on(const struct partition *partition)
{
	(void)partition;
	return false;
}

static inline bool watchdog_misses(const struct partition *partition)
{
	(void)partition;
	return false;
}

static inline void watchdog_start(struct vcpu *vcpu, uint64_t tick)
{
	(void)vcpu;
	(void)tick;
}

static inline void watchdog_kick(struct vcpu *vcpu)
{
	(void)vcpu;
}

static inline void watchdog_thaw(struct vcpu *vcpu)
{
	(void)vcpu;
}

static inline void watchdog_check(struct vcpu *vcpu)
{
	(void)vcpu;
}

#endif
