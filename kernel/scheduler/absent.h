/* What stands in for scheduler/ in a kernel without it. */
#ifndef SCHEDULER_ABSENT_H
#define SCHEDULER_ABSENT_H

static inline void scheduler_init(struct core *core, struct config_table runs)
{
	(void)core;
	(void)runs;
}

static inline void scheduler_choose(struct core *core, uint64_t now)
{
	(void)core;
	(void)now;
}

static inline uint64_t scheduler_period_end(struct vcpu *vcpu, uint64_t now)
{
	(void)vcpu;
	(void)now;
	return NEVER;
}

static inline bool scheduler_period_is_over(const struct vcpu *vcpu, uint64_t now)
{
	(void)vcpu;
	(void)now;
	return false;
}

static inline bool scheduler_puts_off_step(struct core *core, uint64_t now)
{
	(void)core;
	(void)now;
	return false;
}

static inline void scheduler_note_step(struct vcpu *vcpu, uint64_t began)
{
	(void)vcpu;
	(void)began;
}

static inline bool scheduler_wake_owner(struct core *core, unsigned intid)
{
	(void)core;
	(void)intid;
	return false;
}

static inline uint32_t scheduler_vcpu_count(const struct core *core)
{
	(void)core;
	return 0;
}

static inline struct vcpu *scheduler_vcpu(const struct core *core, uint32_t index)
{
	(void)core;
	(void)index;
	return NULL;
}

#endif
