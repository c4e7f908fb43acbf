/* kernel/scheduler */
#if PROFILE_HAS_SCHEDULER

#define IS_DYNAMIC(core) ((core)->kind != CONFIG_SCHEDULER_NONE && (core)->kind != CONFIG_SCHEDULER_CYCLIC)

INLINE(scheduler_init, scheduler_vcpu, scheduler_vcpu_count);

/* Where the_vcpu is in its core's table. Only a core itself reads that. */
extern const uint32_t the_run_index;

ELEMENT(config_run)
{
	ASSUME("runs", is_vcpu_state(record->vcpu));
	ASSUME("runs", vcpu_with_state(record->vcpu)->core == &the_core);
	ASSUME("runs", index != the_run_index || record->vcpu == THE_VCPU_STATE);
	ASSUME("periods", record->period_dividend != 0 && record->period_divisor != 0);
}

void runs_hold(const struct core *core)
{
	HOLDS(COUNT_OF(core->sched.runs) == core->sched.run_count && core->sched.run_count <= UINT16_MAX);
	HOLDS(IS_DYNAMIC(core) || core->sched.run_count == 0);
}

void entity_holds(struct vcpu *vcpu)
{
	if (IS_DYNAMIC(vcpu->core)) {
		OBJECT(vcpu->sched.config);
		HOLDS(vcpu->sched.config->period_dividend != 0 && vcpu->sched.config->period_divisor != 0);
	}
}

ESTABLISHES(run, core, sched);
ESTABLISHES(run, vcpu, sched);

INVARIANT(core, sched, has_runs)
{
	runs_hold(core);
}

INVARIANT(vcpu, sched, has_run)
{
	entity_holds(vcpu);
}

LOOP(scheduler_init, 1)
{
	ASSUME("runs", !IS_DYNAMIC(core) || the_run_index < runs.count);
	runs_hold(core);
	runs_hold(&the_other_core);
	HOLDS(core->sched.run_count == runs.count);
	entity_holds(&the_sibling);
	entity_holds(&the_stranger);
	if (index > the_run_index) {
		entity_holds(&the_vcpu);
	}
}

#define IS_ITS_OWN_OR_NULL(vcpu, its_core) \
	A_VCPU_OR_NULL(vcpu);              \
	HOLDS((vcpu) == NULL || (vcpu)->core == (its_core))

CONTRACT(begin_period)
{
	REQUIRES(IS_DYNAMIC(vcpu->core));
	CALL;
}

CONTRACT(scheduler_period_end)
{
	REQUIRES(IS_DYNAMIC(vcpu->core));
	CALL;
}

CONTRACT(try_wake)
{
	REQUIRES(IS_DYNAMIC(vcpu->core));
	CALL;
}

APART(put_to_sleep, wake_for_plan);

CONTRACT(look_at_vcpus)
{
	CALL;
	IS_ITS_OWN_OR_NULL(result.vcpu, core);
}

LOOP(look_at_vcpus, 1)
{
	IS_ITS_OWN_OR_NULL(choice.vcpu, core);
}

CONTRACT(scheduler_choose)
{
	REQUIRES(IS_DYNAMIC(core));
	CALL;
}

CONTRACT(scheduler_puts_off_step)
{
	REQUIRES(core->current != NULL);
	CALL;
}

/* Of any one word, and so of all. */
extern const uint32_t the_held_word;

INVARIANT(vcpu, held, has_word_of_each)
{
	HOLDS(vcpu->held.bits[the_held_word % GIC_WORDS] == 0 || vcpu->held.words != 0);
}

CONTRACT(scheduler_wake_owner)
{
	if (PROVING) {
		REQUIRES(intid / 32 == the_held_word);
	}
	REQUIRES(intid >= GIC_FIRST_SPI && intid < GIC_FIRST_SPECIAL);
	CALL;
}

FAULT(next_period_start, "% run->period_dividend", "% run->budget_ticks");
FAULT(refund_passage, "(uint64_t)preempted->sched.budget_left + ticks",
      "preempted->sched.budget_left + (int64_t)ticks");

#endif
