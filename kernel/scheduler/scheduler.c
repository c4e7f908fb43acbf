#include "scheduler/scheduler.h"
#include "heartbeat/heartbeat.h"
#include "interrupts/interrupts.h"
#include "modes/modes.h"
#include "object/clock.h"
#include "object/core.h"
#include "object/partition.h"
#include "partitions/partitions.h"
#include <wcet.h>

/* The way into a guest and out again, which no reading of the counter covers, is a tenth of a step. */
#define PASSAGES_IN_A_STEP 10U

/* What a look at the core's vCPUs has found so far. */
struct choice {
	struct vcpu *vcpu;
	uint64_t until;
	unsigned ready_count;
};

static struct vcpu *vcpu_of(const struct config_run *run)
{
	return (void *)machine_mapped(run->vcpu);
}

uint32_t scheduler_vcpu_count(const struct core *core)
{
	return core->sched.run_count;
}

struct vcpu *scheduler_vcpu(const struct core *core, uint32_t index)
{
	return vcpu_of(&core->sched.runs[index]);
}

void scheduler_init(struct core *core, struct config_table runs)
{
	core->sched.runs = config_records(runs);
	core->sched.run_count = runs.count;
	for (uint32_t index = 0; index < runs.count; index++) {
		struct sched_entity *entity = &vcpu_of(&core->sched.runs[index])->sched;

		entity->config = &core->sched.runs[index];
		entity->key = index;
		entity->asleep = true;
	}
	/* A native WFI would use up a budget. */
	machine_trap_wfi((runs.count > 1U) ||
			 ((runs.count == 1U) && (core->sched.runs[0].budget_ticks != 0U)));
}

/* Periods count from the epoch, and period_divisor of them are a whole number of ticks: none drifts. */
static uint64_t next_period_start(const struct config_run *run, uint64_t now)
{
	uint64_t into_cycle = clock_guest_time(now) % run->period_dividend;
	uint64_t periods = (into_cycle * run->period_divisor / run->period_dividend) + 1U;

	return now - into_cycle +
	       (((periods * run->period_dividend) + run->period_divisor - 1U) / run->period_divisor);
}

OUT_OF_LINE static void begin_period(struct vcpu *vcpu, uint64_t now)
{
	struct sched_entity *entity = &vcpu->sched;

	entity->period_end = next_period_start(entity->config, now);
	entity->budget_left =
		(entity->config->budget_ticks != 0U) ? (int64_t)entity->config->budget_ticks : INT64_MAX;
	if (vcpu->core->kind == CONFIG_SCHEDULER_DEADLINE) {
		entity->key = entity->period_end;
	}
	entity->switch_is_free = true;
	vcpu_begin_slot(vcpu);
}

static void charge(struct core *core, struct vcpu *vcpu, uint64_t now)
{
	uint64_t ticks = now - core->charged_until;

	core->charged_until = now;
	if (vcpu == NULL) {
		return;
	}
	/* Unsigned, so that it is defined whatever the counter has said. */
	vcpu->sched.budget_left = (int64_t)((uint64_t)vcpu->sched.budget_left - ticks);
	/* More than a quantum means that nobody else wanted the core, which is not held against it. */
	if (core->kind == CONFIG_SCHEDULER_FAIR) {
		vcpu->sched.key += lesser(ticks, config()->quantum_ticks) * vcpu->sched.config->factor;
	}
}

uint64_t scheduler_period_end(struct vcpu *vcpu, uint64_t now)
{
	if (scheduler_period_is_over(vcpu, now)) {
		WCET_POINT(period_begins);
		/* What it has run so far must not come out of the new budget. */
		charge(vcpu->core, vcpu, now);
		begin_period(vcpu, now);
	}
	return vcpu->sched.period_end;
}

/* A budget is usable time, so one switch in each period comes on top of it. */
static void charge_for_switch(struct core *core, struct vcpu *payer, uint64_t now)
{
	bool is_free = payer->sched.switch_is_free && (payer->sched.config->budget_ticks != 0U);

	payer->sched.switch_is_free = false;
	charge(core, is_free ? NULL : payer, now);
}

/* Or else a neighbour that wakes often would wear its budget away. Whoever preempts it pays instead. */
static void refund_passage(struct core *core, struct vcpu *preempted, uint64_t ran)
{
	uint64_t ticks = lesser(ran, config()->step_ticks / PASSAGES_IN_A_STEP);

	preempted->sched.budget_left = (int64_t)((uint64_t)preempted->sched.budget_left + ticks);
	core->charged_until -= ticks;
}

static bool wants_period_starts(const struct vcpu *vcpu)
{
	return work_has(vcpu, WORK(AWAIT_SLOT)) || vgic_delivers(vcpu, PART_INTID_SLOT_START);
}

/* While it is still loaded. Its timers stop once it is not, so the kernel's own stands in for them. */
static void put_to_sleep(struct vcpu *vcpu)
{
	struct sched_entity *entity = &vcpu->sched;

	entity->asleep = true;
	entity->wake_at = vcpu->alarm;
	if (work_has(vcpu, WORK(AWAIT_INTERRUPT))) {
		entity->wake_at = vgic_has_pending() ? 0U : lesser(entity->wake_at, vgic_next_timer(vcpu));
	}
	if (work_has(vcpu, WORK(AWAIT_INTERRUPT)) && passthrough_has_any(vcpu)) {
		passthrough_unmask(vcpu);
	}
	if (wants_period_starts(vcpu)) {
		entity->wake_at = lesser(entity->wake_at, entity->period_end);
	}
}

/*
 * Under earliest-deadline-first, a whole budget spent late in its period would be taken from others.
 * So a vCPU keeps no more than its share of what is left of the period when it wakes.
 */
static void trim_budget(struct sched_entity *entity, uint64_t woke)
{
	uint64_t share =
		(uint64_t)(((unsigned __int128)(entity->period_end - woke) * entity->config->factor) >>
			   CONFIG_SHARE_BITS);

	entity->budget_left = (int64_t)lesser((uint64_t)entity->budget_left, share);
}

/* A wait may end for no reason, so there is no need to find out whether an interrupt has really come. */
static bool try_wake(struct vcpu *vcpu, uint64_t now)
{
	struct sched_entity *entity = &vcpu->sched;

	STORE_RELEASE(&vcpu->claim, entity->key);
	if ((now < entity->wake_at) && (LOAD_ACQUIRE(&vcpu->requests.any) == 0U)) {
		return false;
	}
	STORE_RELEASE(&vcpu->claim, NEVER);
	entity->asleep = false;
	if (work_has(vcpu, WORK(AWAIT_INTERRUPT))) {
		vcpu_interrupt_wait(vcpu);
	}
	if (vcpu->core->kind == CONFIG_SCHEDULER_DEADLINE) {
		WCET_ONLY_IF(deadlines);
		trim_budget(entity, (entity->wake_at != 0U) ? lesser(entity->wake_at, now) : now);
	}
	return true;
}

static void consider(struct choice *choice, struct vcpu *vcpu, uint64_t now)
{
	struct sched_entity *entity = &vcpu->sched;

	/* A sleeper with no budget has no use for its periods until it wakes. */
	if ((now >= entity->period_end) &&
	    (!entity->asleep || (now >= entity->wake_at) || (entity->config->budget_ticks != 0U))) {
		begin_period(vcpu, now);
	}
	if (entity->budget_left <= 0) {
		STORE_RELEASE(&vcpu->claim, NEVER);
		choice->until = lesser(choice->until, entity->period_end);
	} else if (entity->asleep && !try_wake(vcpu, now)) {
		choice->until = lesser(choice->until, entity->wake_at);
	} else {
		choice->ready_count++;
		if ((choice->vcpu == NULL) || (entity->key < choice->vcpu->sched.key)) {
			choice->vcpu = vcpu;
		}
	}
}

static struct choice look_at_vcpus(struct core *core, uint64_t now)
{
	struct scheduler *scheduler = &core->sched;
	struct choice choice = {.until = NEVER};

	WCET_LOOP_BY(run_considered, runs, 0);
	for (uint32_t index = 0; index < scheduler->run_count; index++) {
		struct vcpu *vcpu = vcpu_of(&scheduler->runs[index]);

		WCET_TURN(run_considered);
		/* Keys stay small, and a sleeper saves up nothing. */
		if (core->kind == CONFIG_SCHEDULER_FAIR) {
			vcpu->sched.key -= lesser(vcpu->sched.key, scheduler->least_key);
		}
		/* Were those below heard too, a flood of messages to one of them would start choice after
		 * choice. */
		else if (core->kind == CONFIG_SCHEDULER_PRIORITY) {
			STORE_RELEASE(&core->preemption_threshold, index + UINT64_C(1));
		}
		consider(&choice, vcpu, now);
		/* Those below cannot matter yet, so they cost it nothing. */
		if ((core->kind == CONFIG_SCHEDULER_PRIORITY) && (choice.vcpu != NULL)) {
			break;
		}
	}
	scheduler->least_key = (choice.vcpu != NULL) ? choice.vcpu->sched.key : 0U;
	return choice;
}

static void wake_for_plan(const struct core *core)
{
	WCET_ONLY_IF(several_plans);
	WCET_LOOP_BY(run_told_of_plan, runs, 0);
	for (uint32_t index = 0; index < core->sched.run_count; index++) {
		struct vcpu *vcpu = vcpu_of(&core->sched.runs[index]);

		WCET_TURN(run_told_of_plan);
		if (partition_entry_plans(vcpu->partition) != 0U) {
			vcpu->sched.wake_at = 0;
		}
	}
}

static void set_limits(struct core *core, struct choice choice, uint64_t now)
{
	struct vcpu *vcpu = choice.vcpu;
	const struct sched_entity *entity = &vcpu->sched;
	bool fair = core->kind == CONFIG_SCHEDULER_FAIR;

	core->end = choice.until;
	vcpu->last_step = NEVER;
	if (entity->config->budget_ticks != 0U) {
		uint64_t budget_end = now + ((entity->budget_left > 0) ? (uint64_t)entity->budget_left : 0U);

		vcpu->last_step = budget_end - lesser(budget_end, config()->step_ticks);
		core->end = lesser(core->end, budget_end);
	}
	if ((entity->config->budget_ticks != 0U) || wants_period_starts(vcpu)) {
		core->end = lesser(core->end, entity->period_end);
	}
	if (fair && (choice.ready_count > 1U)) {
		core->end = lesser(core->end, now + config()->quantum_ticks);
	}
	/* So a call has given way by the time that a sleeper's timer is due. */
	vcpu->context.last_piece = core->end - lesser(core->end, config_guard_ticks());
	if (!fair) {
		STORE_RELEASE(&core->preemption_threshold, entity->key);
	}
}

OUT_OF_LINE void scheduler_choose(struct core *core, uint64_t now)
{
	struct vcpu *previous = core->current;
	uint64_t ran = now - core->charged_until;

	/* Until the choice is made, every request that wakes a vCPU must be heard. */
	if (core->kind != CONFIG_SCHEDULER_PRIORITY) {
		STORE_RELEASE(&core->preemption_threshold, NEVER);
	}
	charge(core, previous, now);
	context_leave(core, now);
	core->current = NULL;
	if ((previous != NULL) && vcpu_is_asleep(previous)) {
		WCET_POINT(put_to_sleep);
		put_to_sleep(previous);
	}
	if (plan_refresh(core)) {
		wake_for_plan(core);
	}

	bool gave_way = (previous != NULL) && (previous->sched.asleep || (previous->sched.budget_left <= 0));
	struct choice choice = look_at_vcpus(core, now);

	choice.until = lesser(choice.until, heartbeat_in_choice(core->index, now));
	core->end = choice.until;
	if (choice.vcpu == NULL) {
		return;
	}
	if ((previous != NULL) && (previous->sched.config->budget_ticks != 0U) && !gave_way &&
	    (previous != choice.vcpu)) {
		refund_passage(core, previous, ran);
	}
	context_catch_up(core, choice.vcpu, now);
	if (core->loaded != choice.vcpu) {
		context_load(core, choice.vcpu);
	}
	WCET_POINT(charging);
	now = machine_counter();
	charge_for_switch(core, gave_way ? previous : choice.vcpu, now);
	set_limits(core, choice, now);
	context_enter(core, choice.vcpu, now);
}

bool scheduler_puts_off_step(struct core *core, uint64_t now)
{
	struct sched_entity *entity = &core->current->sched;
	uint64_t wait = core->end - now;

	if ((entity->put_off + wait) > (CONFIG_STEPS_PUT_OFF * config()->step_ticks)) {
		return false;
	}
	entity->put_off += wait;
	return true;
}

void scheduler_note_step(struct vcpu *vcpu, uint64_t began)
{
	if (vcpu->sched.put_off == 0U) {
		return;
	}

	uint64_t ticks =
		machine_counter() - began + (config_guard_ticks() / 2U); /* for the way to the next */

	vcpu->sched.put_off -=
		lesser(vcpu->sched.put_off, config()->step_ticks - lesser(ticks, config()->step_ticks));
}

bool scheduler_wake_owner(struct core *core, unsigned intid)
{
	WCET_ONLY_IF(device_words);
	WCET_LOOP_BY(run_asked, runs, 0);
	for (uint32_t index = 0; index < core->sched.run_count; index++) {
		struct vcpu *vcpu = scheduler_vcpu(core, index);

		WCET_TURN(run_asked);
		if (passthrough_owns(vcpu, intid)) {
			core->masked = vcpu;
			passthrough_mask(vcpu);
			vcpu->sched.wake_at = 0;
			core_need_resched(core);
			return true;
		}
	}
	return false;
}
