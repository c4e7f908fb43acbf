#include "routing/routing.h"
#include "vcpus/vcpus.h"
#include <wcet.h>

void routing_init(struct partition *partition)
{
	struct vcpu *first = partition->vcpus[0];

	if ((partition->vcpu_count == 1U) || (first->held.words == 0U)) {
		return;
	}
	partition->moves.owned = first->held;
	first->holder.open = first->held;
	for (unsigned number = 0; number < partition->vcpu_count; number++) {
		struct vcpu *vcpu = partition->vcpus[number];

		vcpu->holder.is_one_of_several = true;
		vcpu->holder.open.words = first->held.words;
		vcpu->held.words = first->held.words;
	}
}

/*
 * A core says that it is writing, and then reads what to write. A move changes what it would read, and then
 * looks whether it is writing. So if it is not, no write that rests on the old state is still to come.
 */
static void begin_writing(struct core *core)
{
	STORE_RELEASE(&core->is_writing_masks, true);
}

static void end_writing(struct core *core)
{
	(void)gic_has_masked(); /* the writes have then reached the GIC */
	STORE_RELEASE(&core->is_writing_masks, false);
}

static bool is_writing(const struct core *core)
{
	return LOAD_ACQUIRE(&core->is_writing_masks);
}

MEASURED_PATH void routing_mask(const struct vcpu *vcpu)
{
	begin_writing(vcpu->core);
	gic_mask(&vcpu->held);
	end_writing(vcpu->core);
}

MEASURED_PATH void routing_unmask(const struct vcpu *vcpu)
{
	begin_writing(vcpu->core);
	gic_unmask(&vcpu->holder.open);
	end_writing(vcpu->core);
}

/* If it has moved on since it came, nothing would unmask it again. */
void routing_mask_stray(struct core *core, unsigned intid)
{
	begin_writing(core);
	if (gic_is_routed_to(intid, core->index)) {
		gic_mask_one(intid);
	}
	end_writing(core);
}

/*
 * vCPU 0 clears the interrupts at a restart, and another may stop only long after that. It could not tell
 * which life an interrupt belongs to.
 */
bool routing_turns_away(const struct vcpu *vcpu)
{
	return (vcpu->number != 0U) &&
	       (work_has(vcpu, WORK(STAY_OFF)) || (LOAD_ACQUIRE(&vcpu->requests.each[REQUEST_STOP]) != 0U));
}

void routing_ask(struct vcpu *caller, unsigned intid)
{
	struct moves *moves = &caller->partition->moves;

	if (!gic_spis_have(&moves->owned, intid)) {
		return;
	}
	gic_spis_add(&moves->due, intid);
	caller->holder.has_asked = true;
}

void routing_ask_for_all(struct vcpu *first)
{
	struct moves *moves = &first->partition->moves;

	WCET_LOOP_BY(word_recalled, device_words, 0);
	for (uint64_t left = moves->owned.words; left != 0U; left &= left - 1U) {
		unsigned word = lowest_member(left);

		WCET_TURN(word_recalled);
		moves->due.bits[word] |= moves->owned.bits[word] & ~first->held.bits[word];
		if (moves->due.bits[word] != 0U) {
			moves->due.words |= BIT(word);
		}
	}
	first->holder.has_asked = true;
}

static struct vcpu *holder_of(const struct partition *partition, unsigned intid)
{
	unsigned number = partition->vcpu_count - 1U;

	WCET_LOOP_BY(holder_sought, vcpus, -1);
	while ((number > 0U) && !gic_spis_have(&partition->vcpus[number]->held, intid)) {
		WCET_TURN(holder_sought);
		number--;
	}
	return partition->vcpus[number];
}

unsigned routing_next(struct vcpu *caller)
{
	struct moves *moves = &caller->partition->moves;

	if (LIKELY(!caller->holder.has_asked)) {
		return 0;
	}
	if (moves->from != NULL) {
		return moves->moving;
	}
	if (moves->due.words == 0U) {
		caller->holder.has_asked = false;
		return 0;
	}

	unsigned word = lowest_member(moves->due.words);

	moves->moving = (32U * word) + lowest_member(moves->due.bits[word]);
	WCET_TURN(long_part);
	moves->from = holder_of(caller->partition, moves->moving);
	return moves->moving;
}

/* Each part may be done again. Returns whether the interrupt is masked, and no core will touch it. */
static bool take_away(struct vcpu *from, unsigned intid, const struct core *to)
{
	WCET_ONLY_IF(routing);
	WCET_POINT(route_moves);
	gic_spis_remove(&from->holder.open, intid);
	if (is_writing(from->core)) {
		return false;
	}
	gic_mask_one(intid);
	if (!gic_await_masking(machine_counter() + (config()->step_ticks / CONFIG_MASKING_WAITS_IN_A_STEP))) {
		return false;
	}
	gic_spis_remove(&from->held, intid);
	gic_aim(intid, to->index, core_is_dynamic(to));
	(void)gic_has_masked(); /* the route has then reached the GIC */
	return !is_writing(from->core);
}

void routing_move(struct vcpu *caller, struct vcpu *target)
{
	struct moves *moves = &caller->partition->moves;
	unsigned intid = moves->moving;

	if (!gic_spis_have(&target->holder.open, intid)) {
		if (!take_away(moves->from, intid, target->core)) {
			machine_yield();
			return;
		}
		gic_spis_add(&target->held, intid);
		gic_spis_add(&target->holder.open, intid);
		target->holder.has_gained = true;
		vcpu_request(caller, target, REQUEST_INTERRUPTS);
	}
	moves->from = NULL;
	gic_spis_remove(&moves->due, intid);
	if (moves->due.bits[intid / 32U] == 0U) {
		moves->due.words &= ~BIT(intid / 32U);
	}
}

bool routing_unmask_gains(struct vcpu *vcpu)
{
	if (!vcpu->holder.has_gained) {
		return false;
	}
	vcpu->holder.has_gained = false;
	routing_unmask(vcpu);
	return true;
}
