#include "modes/modes.h"
#include "arch/registers.h"
#include "object/continuation.h"
#include "object/core.h"
#include "object/guest_copy.h"
#include "object/name.h"
#include "object/partition.h"
#include "smp/smp.h"
#include "time/time.h"
#include <wcet.h>

/*
 * The decision is one word, so that one compare-and-swap makes it: the last frame that has been
 * decided, and where to find the latest change. Only cyclic cores write it, each at most once a frame.
 */
#define CORE_BITS 3
#define PLACE_BITS 4
#define PLACE_OF(decision) FIELD(decision, 0, PLACE_BITS)
#define FRAME_OF(decision) ((decision) >> PLACE_BITS)

_Static_assert(CONFIG_MAX_CORES <= BIT(CORE_BITS) && PLACE_BITS == CORE_BITS + 1,
	       "the decision names a core, and one of its two proposals");

#define PLANS_IN_A_PIECE 8

static uint64_t decision;
static uint32_t wanted;

/* Two for each core, so that it can propose the next change while others still read its last. */
static struct plan_change proposals[BIT(PLACE_BITS)];

/* Every core that follows a change writes the same values here, before it reads them. */
static uint64_t last_entered[CONFIG_MAX_PLANS];
static uint64_t ticks_spent[CONFIG_MAX_PLANS];

static const struct plan_change *proposal_named_by(uint64_t decided)
{
	return &proposals[PLACE_OF(decided)];
}

/* By the whole serial, as a dynamically scheduled core may let any number of changes pass before it looks. */
static bool has_followed(const struct core *core, uint64_t decided)
{
	return LOAD_ACQUIRE(&proposal_named_by(decided)->serial) == core->position.change.serial;
}

void plan_boot(struct core *core, uint64_t epoch)
{
	core->position.change.origin = epoch;
	plan_begin(core, 0, epoch);
}

static uint64_t propose(const struct core *core, uint64_t decided)
{
	const struct plan_change *last = &core->position.change;
	uint32_t plan = LOAD_ACQUIRE(&wanted);
	uint64_t serial = last->serial + 1U;
	uint64_t place = ((serial % 2U) << CORE_BITS) | core->index;

	if (plan == last->plan) {
		return (core->position.frame << PLACE_BITS) | PLACE_OF(decided);
	}
	WCET_ONLY_IF(several_plans);
	proposals[place] = (struct plan_change){
		.serial = serial,
		.frame = core->position.frame,
		.origin = plan_window_end(core),
		.ticks_in_previous = ticks_spent[last->plan] + (plan_window_end(core) - last->origin),
		.plan = plan,
		.previous = last->plan,
	};
	return (core->position.frame << PLACE_BITS) | place;
}

/* A core that has fallen behind skips to the latest change, as all before it lies in the past. */
OUT_OF_LINE static void follow(struct core *core, uint64_t decided)
{
	uint64_t copied = 0;

	WCET_ONLY_IF(several_plans);
	WCET_LOOP(change_copied, 2);
	do {
		WCET_TURN(change_copied);
		copied = decided;
		core->position.change = *proposal_named_by(copied);
		/* A later change may be overwriting it. A frame has one decision, and outlasts two copies. */
		__atomic_thread_fence(__ATOMIC_ACQUIRE);
		decided = LOAD_ACQUIRE(&decision);
	} while (decided != copied);
	ticks_spent[core->position.change.previous] = core->position.change.ticks_in_previous;
	last_entered[core->position.change.plan] = core->position.change.serial;
	core->position.frame = core->position.change.frame;
	plan_begin(core, core->position.change.plan, core->position.change.origin);
}

/* Dynamically scheduled cores look when they next choose, which they must do now if an OnEntry is theirs. */
static void announce(uint64_t decided)
{
	uint32_t plan = proposal_named_by(decided)->plan;

	WCET_LOOP_BY(core_kicked, kicks, 0);
	for (uint32_t cores = config_plan(plan)->woken_cores; cores != 0U; cores &= cores - 1U) {
		WCET_TURN(core_kicked);
		smp_kick_if(lowest_member(cores), true);
	}
}

OUT_OF_LINE void plan_turn_frame(struct core *core)
{
	uint64_t decided = LOAD_ACQUIRE(&decision);

	core->position.frame++;
	if ((FRAME_OF(decided) < core->position.frame) && has_followed(core, decided)) {
		uint64_t ours = propose(core, decided);

		if (__atomic_compare_exchange_n(&decision, &decided, ours, false, __ATOMIC_SEQ_CST,
						__ATOMIC_SEQ_CST)) {
			if (PLACE_OF(ours) != PLACE_OF(decided)) {
				announce(ours);
				follow(core, ours);
			}
			return;
		}
	}
	if (!has_followed(core, decided)) {
		follow(core, decided);
	}
}

bool plan_is_followed(const struct core *core)
{
	return has_followed(core, LOAD_ACQUIRE(&decision));
}

bool plan_refresh(struct core *core)
{
	uint64_t decided = LOAD_ACQUIRE(&decision);

	if (LIKELY(has_followed(core, decided))) {
		return false;
	}
	follow(core, decided);
	return true;
}

unsigned plan_current(const struct core *core)
{
	uint64_t decided = LOAD_ACQUIRE(&decision);

	/* A dynamically scheduled core may not have looked for a while. */
	if (!core_is_dynamic(core)) {
		return core->position.change.plan;
	}
	return LOAD_ACQUIRE(&proposal_named_by(decided)->plan);
}

void plan_request(unsigned plan)
{
	STORE_RELEASE(&wanted, plan);
}

/* A partition learns nothing of the plans that it may not ask for, not even their names. */
int64_t plan_request_by_name(const struct vcpu *vcpu, struct guest_address name)
{
	uint32_t allowed = vcpu->partition->config->granted_plans;
	struct name asked;

	if (!partition_has_right(vcpu->partition, CONFIG_RIGHT_SWITCH_PLAN)) {
		return PART_E_DENIED;
	}
	if (!name_read(vcpu, &asked, name)) {
		return PART_E_ADDRESS;
	}

	int64_t found = name_find(vcpu, &asked, config_plan(1)->name, sizeof(struct config_plan),
				  config()->plans.count - 1U);
	unsigned plan = (found < 0) ? 0U : ((unsigned)found + 1U);

	call_give_way(vcpu);
	if (!is_member(allowed, plan) || (name_compare(&asked, config_plan(plan)->name) != 0)) {
		return PART_E_DENIED;
	}
	plan_request(plan);
	return 0;
}

bool plan_is_settled(const struct core *core)
{
	return (LOAD_ACQUIRE(&wanted) == core->position.change.plan) && plan_is_followed(core);
}

uint64_t plan_last_entered(uint32_t plans)
{
	uint64_t latest = 0;
	uint64_t left = plans;

	if (left != 0U) {
		do {
			WCET_TURN(plan_entered);
			latest = greater(latest, last_entered[lowest_member(left)]);
			left &= left - 1U;
		} while (left != 0U);
	}
	return latest;
}

uint64_t plan_ticks_spent(uint32_t plans)
{
	uint64_t ticks = 0;

	for (; plans != 0U; plans &= plans - 1U) {
		WCET_TURN(plan_timed);
		ticks += ticks_spent[lowest_member(plans)];
	}
	return ticks;
}

uint64_t plan_ticks_spent_for_call(const struct vcpu *caller, uint64_t plans)
{
	uint64_t ticks = 0;

	for (uint64_t some = LOW_BITS(PLANS_IN_A_PIECE); plans != 0U; some <<= PLANS_IN_A_PIECE) {
		call_give_way(caller);
		WCET_LOOP(plan_timed, PLANS_IN_A_PIECE);
		ticks += plan_ticks_spent((uint32_t)(plans & some));
		plans &= ~some;
	}
	return ticks;
}

bool plan_has_entry_due(const struct partition *partition)
{
	WCET_LOOP_BY(plan_entered, plans, 0);
	return plan_last_entered(partition_entry_plans(partition)) > LOAD_ACQUIRE(&partition->entries_taken);
}
