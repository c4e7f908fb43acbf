#include "arch/registers.h"
#include "interrupts/interrupts.h"
#include "interrupts/vgic.h"
#include "interrupts/vgic_senders.h"
#include "object/core.h"
#include "object/partition.h"
#include "routing/routing.h"
#include "trace/trace.h"
#include "vcpus/vcpus.h"
#include <board.h>
#include <gic.h>
#include <wcet.h>

#define TIMERS 2U
#define LISTS_IN_A_STEP (GIC_LISTS / 2U) /* where the work may pause */
#define LAST_LIST (GIC_LISTS - 1U)       /* filled first, as the path in assembly wants the first one free */

_Static_assert(VGIC_STATES == BANK_RANKINGS, "the banks are ranked by what waits in each state");

static const uint64_t list_states[VGIC_STATES] = {
	[VGIC_PENDING] = GIC_LIST_PENDING, [VGIC_ACTIVE] = GIC_LIST_ACTIVE};

/* A place in a bank even for no virq, as when a list register names an INTID that the partition lacks. */
IN_LINE static unsigned lowest_or_last(uint64_t virqs)
{
	return lowest_member(virqs | BIT(CONFIG_BANK_SIZE - 1U));
}

static uint64_t intid_of(struct vcpu *vcpu, uint64_t virq)
{
	return (virq < VGIC_FIRST_SHARED) ? virq
					  : vgic_bank(vcpu, banks_number_of(virq))->intids[vgic_bit(virq)];
}

static unsigned physical_intid(struct vcpu *vcpu, unsigned virq)
{
	if (virq == PART_INTID_VIRTUAL_TIMER) {
		return BOARD_INTID_VIRTUAL_TIMER;
	}
	return (virq == PART_INTID_PHYSICAL_TIMER) ? BOARD_INTID_PHYSICAL_TIMER : intid_of(vcpu, virq);
}

static unsigned priority_of(struct vcpu *vcpu, uint64_t virq)
{
	if (virq < VGIC_FIRST_SHARED) {
		return vcpu->vgic.first.priorities[virq];
	}
	return vgic_bank(vcpu_sibling(vcpu, 0), banks_number_of(virq))->priorities[vgic_bit(virq)];
}

static uint64_t entry_for(struct vcpu *vcpu, uint64_t virq)
{
	uint64_t group1 = vgic_bank(vcpu, banks_number_of(virq))->settings[VGIC_GROUP1];

	return intid_of(vcpu, virq) | GIC_LIST_PRIORITY(priority_of(vcpu, virq)) |
	       (is_member(group1, vgic_bit(virq)) ? GIC_LIST_GROUP1 : 0U);
}

static uint64_t mapping_for(struct vcpu *vcpu, unsigned virq)
{
	return GIC_LIST_HW | GIC_LIST_PHYSICAL(physical_intid(vcpu, virq));
}

/* ---- The short ways. With direct_lists set, nothing that could be delivered or is active waits in the sets.
 * ---- */

static void list_at_once(unsigned index, uint64_t entry)
{
	gic_write_list(index, entry);
	if (BOARD_GIC_VERSION == 2) {
		gic_watch(false, false); /* for its barrier */
	}
}

bool vgic_try_deliver(struct vcpu *vcpu, uint64_t virq, uint64_t sender)
{
	if ((vcpu->context.direct_lists == 0U) || (gic_used_lists() != 0U) || !vgic_delivers(vcpu, virq)) {
		return false;
	}
	WCET_POINT(listed_at_once);
	list_at_once(LAST_LIST, entry_for(vcpu, virq) | sender | GIC_LIST_PENDING);
	return true;
}

OUT_OF_LINE void vgic_raise(struct vcpu *vcpu, unsigned virq)
{
	if (!vgic_try_deliver(vcpu, virq, 0)) {
		vgic_raise_later(vcpu, virq);
	}
}

OUT_OF_LINE bool vgic_arrive(struct vcpu *vcpu, unsigned intid)
{
	const struct context_tables *tables = context_tables(&vcpu->context);
	unsigned virq = tables->virq_of[intid];

	if (virq == 0U) {
		if (intid == BOARD_INTID_MAINTENANCE) {
			vgic_expect_update(vcpu);
		}
		return false;
	}

	WCET_POINT(own_interrupt);

	uint64_t free_lists = gic_used_lists() ^ LOW_BITS(GIC_LISTS);

	if ((intid >= GIC_FIRST_SPI) && routing_turns_away(vcpu)) {
		gic_put_back(intid);
	} else if ((vcpu->context.direct_lists != 0U) && (tables->direct_entry[virq] != 0U) &&
		   (free_lists != 0U)) {
		list_at_once(lowest_member(free_lists), tables->direct_entry[virq]);
	} else {
		WCET_POINT(interrupt_waits);
		vgic_bank(vcpu, banks_number_of(virq))->arrived |= BIT(vgic_bit(virq));
		banks_mark_own(vcpu, banks_number_of(virq));
		vgic_expect_update(vcpu);
	}
	return true;
}

/* ---- What waits for a list register ---- */

static uint64_t waiting(const struct vgic_bank *bank, enum vgic_state state)
{
	return (state == VGIC_PENDING) ? bank->ready : bank->states[VGIC_ACTIVE];
}

IN_LINE static bool any_waits(const struct vcpu *vcpu, enum vgic_state state)
{
	return (waiting(&vcpu->vgic.first, state) != 0U) || banks_have_any(vcpu, state);
}

/* Keeps the virqs with a 0, one priority bit at a time. If none waits, any will do. */
static unsigned most_urgent(const struct vgic_bank *bank, enum vgic_state state)
{
	uint64_t virqs = waiting(bank, state);

#pragma GCC unroll 5
	for (unsigned bit = GIC_PRIORITY_BITS; bit-- > 0U;) {
		uint64_t better = virqs & ~bank->settings[VGIC_PRIORITY + bit];

		virqs = (better != 0U) ? better : virqs;
	}
	return lowest_or_last(virqs);
}

OUT_OF_LINE MEASURED_PATH static void rank(struct vcpu *vcpu, unsigned number, enum vgic_state state)
{
	const struct vgic_bank *bank = vgic_bank(vcpu, number);

	banks_rank(vcpu, state, number, waiting(bank, state) != 0U,
		   priority_of(vcpu, (number * CONFIG_BANK_SIZE) + most_urgent(bank, state)));
}

/* Takes it out of the sets. */
static unsigned take_most_urgent(struct vcpu *vcpu, enum vgic_state state)
{
	unsigned number = banks_most_urgent(vcpu, state);
	struct vgic_bank *bank = vgic_bank(vcpu, number);
	unsigned bit = most_urgent(bank, state);

	bank->states[state] &= ~BIT(bit);
	bank->ready &= ~BIT(bit);
	if (banks_further(vcpu) != 0U) {
		rank(vcpu, number, state);
	}
	return (number * CONFIG_BANK_SIZE) + bit;
}

/* ---- The update: take back the list registers, settle each bank that has changed, and fill them again ----
 */

/* A guest ends its interrupts in order of priority, which tells us which unlisted one it meant. */
static void end_unlisted(struct vcpu *vcpu, uint64_t ends)
{
	WCET_LOOP(unlisted_end, GIC_LISTS);
	for (uint64_t left = ends; (left > 0U) && any_waits(vcpu, VGIC_ACTIVE); left--) {
		WCET_TURN(unlisted_end);
		WCET_POINT(unlisted_ends);
		banks_mark(vcpu, banks_number_of(take_most_urgent(vcpu, VGIC_ACTIVE)));
	}
}

/* Returns how many were in use. */
static unsigned take_back(struct vcpu *vcpu)
{
	unsigned count = 0;

	for (uint64_t left = gic_used_lists(); left != 0U; left &= left - 1U) {
		uint64_t entry = gic_read_list(lowest_member(left));
		struct virqs virq = vgic_find(vcpu, GIC_LIST_INTID(entry));
		struct vgic_bank *bank = vgic_open_bank(vcpu, virq.bank);

		WCET_POINT(list_taken_back);
		gic_write_list(lowest_member(left), 0);
#pragma GCC unroll 2
		for (unsigned state = 0; state < VGIC_STATES; state++) {
			if ((entry & list_states[state]) != 0U) {
				bank->states[state] |= virq.set & ~bank->withdrawn[state];
			}
		}
		if ((entry & GIC_LIST_HW) != 0U) {
			bank->hw_mapped |= virq.set;
		}
		bank->latched[VGIC_ACTIVE] &= ~virq.set;
		bank->listed_priorities[lowest_or_last(virq.set)] = (uint8_t)GIC_LIST_PRIORITY_OF(entry);
		vgic_take_back_sender(&vcpu->vgic, entry);
		count++;
	}
	vgic_drop_withdrawn_senders(&vcpu->vgic);
	return count;
}

static uint64_t asserted_in(const struct vcpu *vcpu, unsigned number)
{
	return (number == 0U) ? vcpu->partition->distributor.asserted : 0U;
}

static void take_in_news(struct vcpu *vcpu, unsigned number, struct vgic_bank *bank)
{
	uint64_t news = bank->arrived;

	if (number == 0U) {
		news |= vcpu->vgic.raised;
		vcpu->vgic.raised = 0;
	}
	if (UNLIKELY(trace_is_on(vcpu)) && (news != 0U)) {
		trace_event(vcpu, (number == 0U) ? TRACE_INTERRUPTS : TRACE_FURTHER_INTERRUPTS,
			    (number == 0U) ? 0U : (bank->intids[lowest_member(news)] - lowest_member(news)),
			    news);
	}
	bank->withdrawn[VGIC_PENDING] = 0;
	bank->withdrawn[VGIC_ACTIVE] = 0;
	bank->latched[VGIC_PENDING] &= bank->states[VGIC_PENDING];
	bank->states[VGIC_PENDING] |= news | (asserted_in(vcpu, number) & bank->settings[VGIC_ROUTED_HERE]);
	bank->hw_mapped |= bank->arrived;
	bank->arrived = 0;
}

static void copy_shared_priorities(const struct vcpu *vcpu, unsigned number, struct vgic_bank *bank)
{
	const struct vgic_bank *keeper = vgic_bank(vcpu_sibling(vcpu, 0), number);
	uint64_t shared = (number == 0U) ? ~VGIC_PRIVATE_VIRQS : UINT64_MAX;

	for (unsigned set = VGIC_PRIORITY; set < VGIC_SETTINGS; set++) {
		bank->settings[set] ^= (bank->settings[set] ^ keeper->settings[set]) & shared;
	}
}

static void note_changes(const struct vcpu *vcpu, struct vgic_bank *bank)
{
	uint64_t deliverable = vgic_deliverable_in(vcpu, bank);
	uint64_t changed = (bank->changed | (deliverable ^ bank->deliverable)) & bank->hardware;

	/* A level may have fallen while its virq was disabled. If it has not, it will arrive again. */
	if (UNLIKELY(changed != 0U)) {
		bank->states[VGIC_PENDING] &= ~(changed & bank->hw_mapped & ~bank->latched[VGIC_PENDING] &
						~bank->settings[VGIC_EDGE] & ~bank->states[VGIC_ACTIVE]);
	}
	bank->deliverable = deliverable;
	bank->changed = changed & (deliverable | bank->direct);
}

/* Hardware-mapped virqs that the guest has finished with, other than through their list register. */
static uint64_t finished_mappings(const struct vgic_bank *bank)
{
	return bank->hw_mapped & ~bank->states[VGIC_PENDING] & ~bank->states[VGIC_ACTIVE];
}

static void renew_direct_entries(struct vcpu *vcpu, unsigned number, struct vgic_bank *bank)
{
	for (unsigned count = 0; (count < CONFIG_RENEWED_IN_A_STEP) && (bank->changed != 0U); count++) {
		unsigned virq = vgic_lowest((struct virqs){bank->changed, number});
		uint64_t bit = BIT(vgic_bit(virq));

		WCET_POINT(entry_renewed);
		context_tables(&vcpu->context)->direct_entry[virq] =
			((bank->deliverable & bit) != 0U)
				? (entry_for(vcpu, virq) | mapping_for(vcpu, virq) | GIC_LIST_PENDING)
				: 0U;
		bank->direct ^= (bank->direct ^ bank->deliverable) & bit;
		bank->changed &= ~bit;
	}
}

static void end_mappings(struct vcpu *vcpu, unsigned number, struct vgic_bank *bank)
{
	for (unsigned count = 0; (count < CONFIG_RENEWED_IN_A_STEP) && (finished_mappings(bank) != 0U);
	     count++) {
		unsigned virq = vgic_lowest((struct virqs){finished_mappings(bank), number});

		WCET_POINT(mapping_ended);
		gic_deactivate(physical_intid(vcpu, virq));
		bank->hw_mapped &= ~BIT(vgic_bit(virq));
	}
}

/* A shared virq that was routed elsewhere while it was pending here follows its route. */
static void hand_over(struct vcpu *vcpu, struct virqs strays, struct vgic_bank *bank)
{
	WCET_LOOP_BY(stray_offered, vcpus, 0);
	for (unsigned number = 0; number < vcpu_count_of(vcpu->partition); number++) {
		struct vgic_bank *target = vgic_open_bank(vcpu_sibling(vcpu, number), strays.bank);
		uint64_t virqs = strays.set & target->settings[VGIC_ROUTED_HERE];

		WCET_TURN(stray_offered);
		target->states[VGIC_PENDING] |= virqs;
		target->hw_mapped |= virqs & bank->hw_mapped;
		vcpu->vgic.to_tell |= (uint8_t)((virqs != 0U) << number);
	}
	bank->states[VGIC_PENDING] &= ~strays.set;
	bank->hw_mapped &= ~strays.set;
}

/* With the list registers empty. */
static enum outcome settle(struct vcpu *vcpu, unsigned number)
{
	struct vgic_bank *bank = vgic_bank(vcpu, number);

	WCET_TURN(long_part);
	take_in_news(vcpu, number, bank);
	if (UNLIKELY(bank->changed != 0U) && (vcpu_number(vcpu) != 0U)) {
		copy_shared_priorities(vcpu, number, bank);
	}
	note_changes(vcpu, bank);
	if (UNLIKELY((bank->changed | finished_mappings(bank)) != 0U)) {
		WCET_POINT(renews);
		if (bank->changed != 0U) {
			renew_direct_entries(vcpu, number, bank);
		} else {
			end_mappings(vcpu, number, bank);
		}
		banks_mark(vcpu, number);
		return REPEAT;
	}

	uint64_t due = bank->states[VGIC_PENDING] & ~bank->states[VGIC_ACTIVE];
	uint64_t strays = due & ~bank->settings[VGIC_ROUTED_HERE];

	if (vcpus_may_be_several() && UNLIKELY(strays != 0U)) {
		WCET_POINT(strays_found);
		hand_over(vcpu, (struct virqs){strays, number}, bank);
		return REPEAT;
	}
	bank->ready = due & bank->deliverable;
	for (unsigned state = 0; (banks_further(vcpu) != 0U) && (state < VGIC_STATES); state++) {
		rank(vcpu, number, state);
	}
	return (number == 0U) ? DONE : REPEAT;
}

static bool tell_siblings(struct vcpu *vcpu)
{
	if (!vcpus_may_be_several() || LIKELY(vcpu->vgic.to_tell == 0U)) {
		return false;
	}
	WCET_LOOP_BY(sibling_told, vcpus, -1);
	for (unsigned left = vcpu->vgic.to_tell; left != 0U; left &= left - 1U) {
		WCET_TURN(sibling_told);
		vcpu_request(vcpu, vcpu_sibling(vcpu, lowest_member(left)), REQUEST_INTERRUPTS);
	}
	WCET_POINT(siblings_told);
	vcpu->vgic.to_tell = 0;
	return true;
}

/* As much as fits in a step. It is DONE only if what is left of the step can fill the list registers. */
static enum outcome prepare(struct vcpu *vcpu)
{
	WCET_LOOP(long_part, 1); /* a step moves a route or settles a bank, and not both */

	uint64_t ends = lesser(gic_unlisted_ends(), GIC_LISTS);

	if (ends != 0U) {
		end_unlisted(vcpu, ends);
		return REPEAT;
	}

	unsigned taken = take_back(vcpu);

	if (banks_may_pause() && (taken != 0U) &&
	    ((taken > LISTS_IN_A_STEP) || (banks_further(vcpu) != 0U))) {
		return REPEAT;
	}
	if (tell_siblings(vcpu)) {
		return REPEAT;
	}
	if (routing_applies(vcpu) && (passthrough_follow_route(vcpu) || routing_unmask_gains(vcpu))) {
		return REPEAT;
	}
	return settle(vcpu, (banks_further(vcpu) != 0U) ? banks_take_marked(vcpu) : 0U);
}

/* Moves a virq from the sets to a list register. */
static void list_most_urgent(struct vcpu *vcpu, unsigned index, enum vgic_state state)
{
	unsigned virq = take_most_urgent(vcpu, state);
	struct vgic_bank *bank = vgic_bank(vcpu, banks_number_of(virq));
	uint64_t bit = BIT(vgic_bit(virq));
	uint64_t entry =
		entry_for(vcpu, virq) | list_states[state] | vgic_list_sender(&vcpu->vgic, virq, state);

	/* An end deactivates only an entry with the priority that it drops, whatever has been written since.
	 */
	if ((state == VGIC_ACTIVE) && ((bank->latched[VGIC_ACTIVE] & bit) == 0U)) {
		entry = (entry & ~GIC_LIST_PRIORITY(UINT8_MAX)) |
			GIC_LIST_PRIORITY(bank->listed_priorities[vgic_bit(virq)]);
	}
	if ((bank->hardware & ~bank->hw_mapped & bit) != 0U) {
		vcpu->vgic.may_come_twice = true;
	}
	if (((bank->states[VGIC_PENDING] | asserted_in(vcpu, banks_number_of(virq))) & bit) != 0U) {
		entry |= GIC_LIST_EOI; /* it is due again as soon as the guest is done with it */
	} else if ((bank->hw_mapped & bit) != 0U) {
		entry |= mapping_for(vcpu, virq);
		bank->hw_mapped &= ~bit;
	}
	gic_write_list(index, entry);
}

/*
 * The most urgent pending virq always gets a register, so that it can preempt however many are
 * active, and so that "no pending entry" is a maintenance interrupt only once the guest has taken one.
 */
static enum outcome fill(struct vcpu *vcpu, unsigned free_lists, unsigned most)
{
	for (unsigned index = free_lists;;) {
		bool is_ready = any_waits(vcpu, VGIC_PENDING);
		bool is_active = any_waits(vcpu, VGIC_ACTIVE);
		bool is_left_out = is_ready || is_active;

		if ((index == 0U) || !is_left_out) {
			/* The short ways record nothing. */
			vcpu->context.direct_lists =
				!is_left_out && !vcpu->vgic.may_come_twice && !trace_is_on(vcpu);
			gic_watch(is_ready, is_active);
			return DONE;
		}
		if (banks_may_pause() && ((free_lists - index) == most)) {
			banks_pause(vcpu, index);
			return REPEAT;
		}
		WCET_POINT(list_filled);
		index--;
		list_most_urgent(vcpu, index,
				 (is_ready && ((index == LAST_LIST) || !is_active)) ? VGIC_PENDING
										    : VGIC_ACTIVE);
	}
}

enum outcome vgic_update(struct vcpu *vcpu)
{
	/* Only vgic_raise_later asks for an update and leaves the short ways open. */
	if ((vcpu->vgic.raised == BIT(PART_INTID_SLOT_START)) &&
	    vgic_try_deliver(vcpu, PART_INTID_SLOT_START, 0)) {
		vcpu->vgic.raised = 0;
		return DONE;
	}
	WCET_POINT(updates);
	vcpu->context.direct_lists = 0;
	if (vcpu->partition->distributor.is_shut_down) {
		return DONE;
	}

	unsigned free_lists = banks_resume(vcpu);
	unsigned most = LISTS_IN_A_STEP;
	enum outcome outcome = DONE;

	WCET_AT_MOST(free_lists, LAST_LIST);
	if ((free_lists == 0U) || (vcpu->vgic.raised != 0U)) {
		vcpu->vgic.may_come_twice = false;
		outcome = prepare(vcpu);
		free_lists = GIC_LISTS;
		/* Ranking the first bank has taken the time of one. */
		if (banks_further(vcpu) != 0U) {
			most--;
		}
	}
	if ((outcome == DONE) && (fill(vcpu, free_lists, most) == DONE)) {
		return DONE;
	}
	gic_watch(false, false);
	return REPEAT;
}

/* ---- Questions ---- */

/* A timer is pending for as long as it fires, whatever was last handed to the guest. */
uint32_t vgic_with_timer_levels(struct vcpu *vcpu, uint32_t pending)
{
	const struct vgic_bank *bank = &vcpu->vgic.first;

	WCET_LOOP(timer_read, TIMERS);
	for (uint32_t timers = (uint32_t)bank->hardware; timers != 0U; timers &= timers - 1U) {
		unsigned virq = lowest_member(timers);

		WCET_TURN(timer_read);
		if (gic_is_pending(vcpu->core->gic, physical_intid(vcpu, virq))) {
			pending |= (uint32_t)BIT(virq);
		} else {
			pending &= (uint32_t)(~BIT(virq) | bank->latched[VGIC_PENDING]);
		}
	}
	return pending;
}

uint32_t vgic_listed(uint64_t first, uint64_t bits)
{
	uint32_t intids = 0;

	for (uint64_t used = gic_used_lists(); used != 0U; used &= used - 1U) {
		uint64_t entry = gic_read_list(lowest_member(used));
		uint64_t place = GIC_LIST_INTID(entry) - first;

		if (((entry & bits) != 0U) && (place < 32U)) {
			intids |= (uint32_t)BIT(place);
		}
	}
	return intids;
}

uint64_t vgic_next_timer(const struct vcpu *vcpu)
{
	/* A hardware-mapped timer cannot interrupt again until the guest has run. */
	const struct vgic_bank *bank = &vcpu->vgic.first;
	uint64_t virqs = bank->deliverable & ~bank->hw_mapped & ~vgic_listed(0, GIC_LIST_HW);

	return lesser(is_member(virqs, PART_INTID_VIRTUAL_TIMER) ? machine_guest_virtual_timer() : NEVER,
		      is_member(virqs, PART_INTID_PHYSICAL_TIMER) ? machine_guest_physical_timer() : NEVER);
}

bool vgic_has_pending(void)
{
	uint64_t entries = 0;

	for (unsigned index = 0; index < GIC_LISTS; index++) {
		entries |= gic_read_list(index);
	}
	return (entries & GIC_LIST_PENDING) != 0U;
}

void vgic_expect_lone_stop(struct vcpu *vcpu)
{
	vcpu->vgic.stops_alone = true;
	vcpu->context.direct_lists = 0;
	banks_forget_pause(vcpu);
	(void)take_back(vcpu); /* the stop itself has no time for that */
}

void vgic_stop(struct vcpu *vcpu)
{
	struct vgic *vgic = &vcpu->vgic;
	struct vgic_bank *first = &vgic->first;

	/* Otherwise the sets were shut down with the partition, and may by now be those of its next life. */
	if (vcpus_may_be_several() && vgic->stops_alone) {
		first->states[VGIC_PENDING] &= ~(first->hw_mapped & VGIC_PRIVATE_VIRQS);
		/* A device's interrupt that it forgot would stay active for ever. */
		first->hw_mapped &= ~VGIC_PRIVATE_VIRQS;
		first->arrived &= ~VGIC_PRIVATE_VIRQS;
		WCET_LOOP_BY(bank_stopped, further_banks, 1);
		for (unsigned number = 0; number <= banks_further(vcpu); number++) {
			WCET_TURN(bank_stopped);
			vgic_bank(vcpu, number)->states[VGIC_ACTIVE] = 0;
		}
		banks_mark_all(vcpu);
		vgic->stops_alone = false;
		work_add(vcpu, WORK(INTERRUPTS));
	} else {
		WCET_LOOP_BY(bank_stopped, further_banks, 1);
		for (unsigned number = 0; number <= banks_further(vcpu); number++) {
			WCET_TURN(bank_stopped);
			vgic_bank(vcpu, number)->arrived = 0;
		}
		vgic->raised = 0;
		vgic->to_tell = 0;
	}
	first->deliverable = 0;
	first->changed = UINT64_MAX;
	vcpu->context.direct_lists = 0; /* until the next update, which renews every direct entry first */
}
