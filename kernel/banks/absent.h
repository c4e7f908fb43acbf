/* What stands in for banks/ in a kernel without it. */
#ifndef BANKS_ABSENT_H
#define BANKS_ABSENT_H

static inline void banks_init(struct vcpu *vcpu)
{
	(void)vcpu;
}

static inline void banks_note(struct vcpu *vcpu, unsigned virq, unsigned intid)
{
	(void)vcpu;
	(void)virq;
	(void)intid;
}

static inline unsigned banks_further(const struct vcpu *vcpu)
{
	(void)vcpu;
	return 0;
}

static inline unsigned banks_number_of(unsigned virq)
{
	(void)virq;
	return 0;
}

static inline void *banks_room(const struct vcpu *vcpu, unsigned number)
{
	(void)vcpu;
	(void)number;
	return NULL;
}

static inline unsigned banks_of_block(const struct vcpu *vcpu, uint64_t intid)
{
	(void)vcpu;
	(void)intid;
	return 0;
}

static inline void banks_mark(struct vcpu *vcpu, unsigned number)
{
	(void)vcpu;
	(void)number;
}

static inline void banks_mark_all(struct vcpu *vcpu)
{
	(void)vcpu;
}

static inline void banks_mark_own(struct vcpu *vcpu, unsigned number)
{
	(void)vcpu;
	(void)number;
}

static inline unsigned banks_take_marked(struct vcpu *vcpu)
{
	(void)vcpu;
	return 0;
}

static inline bool banks_may_pause(void)
{
	return false;
}

static inline void banks_pause(struct vcpu *vcpu, unsigned place)
{
	(void)vcpu;
	(void)place;
}

static inline void banks_forget_pause(struct vcpu *vcpu)
{
	(void)vcpu;
}

static inline unsigned banks_resume(struct vcpu *vcpu)
{
	(void)vcpu;
	return 0;
}

static inline void banks_rank(struct vcpu *vcpu, unsigned ranking, unsigned number, bool has_any,
			      unsigned priority)
{
	(void)vcpu;
	(void)ranking;
	(void)number;
	(void)has_any;
	(void)priority;
}

static inline unsigned banks_most_urgent(const struct vcpu *vcpu, unsigned ranking)
{
	(void)vcpu;
	(void)ranking;
	return 0;
}

static inline bool banks_have_any(const struct vcpu *vcpu, unsigned ranking)
{
	(void)vcpu;
	(void)ranking;
	return false;
}

#endif
