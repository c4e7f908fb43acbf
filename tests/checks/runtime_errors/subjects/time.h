/* kernel/time and kernel/modes */

INLINE(plan_begin, plan_boot, plan_next_window, plan_window_start, plan_window_end, plan_window_slot,
       plan_is_between_frames);

FACT(config_plan, windows, count)
{
	for (unsigned core = 0; core < CONFIG_MAX_CORES; core++) {
		ASSUME("windows", the_header.cores[core].scheduler != CONFIG_SCHEDULER_CYCLIC ||
					  record->windows[core].count != 0);
	}
}

/* Only a core itself reads its windows. */
FACT(config_window, vcpu, on_its_core)
{
	ASSUME("windows", record->vcpu == 0 || is_vcpu_state(record->vcpu));
	ASSUME("windows", record->vcpu == 0 || vcpu_with_state(record->vcpu)->core == &the_core);
}

ESTABLISHES(run, core, timeline);

INVARIANT(core, timeline, in_its_table)
{
	OBJECT(core->timeline.plan);
	HOLDS(COUNT_OF(core->timeline.windows) == core->timeline.window_count);
	HOLDS(core->timeline.next <= core->timeline.window_count);
	HOLDS(core->kind != CONFIG_SCHEDULER_CYCLIC || core->timeline.next != 0);
}

FAULT(timeline_window_start, "timeline->next > 1", "timeline->next > 0");

#if PROFILE_HAS_MODES

#define IS_PLAN(index) ((index) < the_header.plans.count)

FACT(config_plan, woken_cores, exist)
{
	ASSUME("woken-cores", record->woken_cores < BIT(CONFIG_MAX_CORES));
}

/* Of each field alone, so it holds of a proposal that is read while it is being written. */
ALWAYS(plan_change, plan)
{
	HOLDS(IS_PLAN(value));
}

ALWAYS(plan_change, previous)
{
	HOLDS(IS_PLAN(value));
}

SHARED(variable, wanted)
{
	HOLDS(IS_PLAN(value));
}

INVARIANT(variable, wanted, is_plan)
{
	HOLDS(IS_PLAN(wanted));
}

LOOP(announce, 1)
{
	HOLDS(cores < BIT(CONFIG_MAX_CORES));
}

LOOP(plan_last_entered, 1)
{
	HOLDS(left != 0 && left <= UINT32_MAX);
}

CONTRACT(plan_current)
{
	CALL;
	ENSURES(IS_PLAN(result));
}

CONTRACT(plan_request)
{
	REQUIRES(IS_PLAN(plan));
	CALL;
}

/* With one plan, the search is given the address past it, and no names. */
const struct config_plan *MODEL_IN(config_plan, plan_request_by_name)(unsigned index)
{
	return index == 1 && the_header.plans.count == 1 ? NEW_BYTES(0) : config_plan(index);
}

int64_t MODEL_IN(name_find, plan_request_by_name)(const struct vcpu *vcpu, const struct name *name,
						  const char *first, uint64_t stride, uint64_t count)
{
	return name_find(vcpu, name, NEW_BYTES((the_header.plans.count - 1) * sizeof(struct config_plan)),
			 stride, count);
}

FAULT(plan_request_by_name, "(unsigned)found + 1", "(unsigned)found + 2");

#endif
