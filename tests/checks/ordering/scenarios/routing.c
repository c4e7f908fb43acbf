/* A device's interrupt moves from vCPU 0 to another, while either's core masks or unmasks it. */
#include "routing/routing.h"
#include "interrupts/interrupts.h"
#include "scenarios/scenarios.h"

static uint64_t horizon;

static void move(void)
{
	route_interrupt(WATCHED_INTID, 1);
}

static void switch_slots(void)
{
	allow_time_until(horizon);
	compute();
}

static void judge_running(void)
{
	CHECK(shared_gic.route == 1 && shared_gic.is_enabled);
}

static void explore_move(unsigned from, void (*old_core)(void), void (*new_core)(void), void (*judge)(void))
{
	boot_siblings();
	run_to(at(from) + MILLISECOND / 2);
	horizon = at(from + 1) + MILLISECOND / 2;
	explore_cores((struct exploration){.cores = {old_core, new_core}, .judge = judge});
}

/* One move, as the old holder's slot ends. Its late masking must not leave the new holder without the
 * interrupt. */
SCENARIO(move_against_masking, devices)
{
	explore_move(3, switch_slots, move, judge_running);
}

static void move_to_third(void)
{
	route_interrupt(WATCHED_INTID, 2);
}

static void judge_left(void)
{
	CHECK(shared_gic.route == 1 && !shared_gic.is_enabled);
}

/* One move to a vCPU that is not running, as the old holder's slot begins. A late unmasking must not reach
 * the new core. */
SCENARIO(move_against_unmasking, devices)
{
	explore_move(4, switch_slots, move_to_third, judge_left);
}

static void mask_stray(void)
{
	routing_mask_stray(core_at(0), WATCHED_INTID);
}

/* One move, as the old core masks the interrupt for coming at a time when nobody wants it. */
SCENARIO(move_against_a_stray, devices)
{
	explore_move(4, mask_stray, move, judge_running);
}

/* vCPU 0 moves it to vCPU 1, whose slot ends meanwhile. It is masked for the next partition. */
SCENARIO(move_to_a_slot_that_ends, devices)
{
	explore_move(6, move, switch_slots, judge_left);
}

/* vCPU 0 moves it to vCPU 1, whose slot begins meanwhile. It is unmasked there. */
SCENARIO(move_to_a_slot_that_begins, devices)
{
	explore_move(7, move, switch_slots, judge_running);
}

static void pass_through_slot(void)
{
	passthrough_unmask(A->partition->vcpus[2]);
	passthrough_mask(A->partition->vcpus[2]);
}

/* vCPU 0 moves it to vCPU 2, whose core unmasks and masks its interrupts meanwhile. It ends up masked. */
SCENARIO(move_to_a_slot_that_passes, devices)
{
	explore_move(7, move_to_third, pass_through_slot, judge_left);
}

static void ask_whether_to_take(void)
{
	(void)routing_turns_away(SECOND);
}

static void stop(void)
{
	(void)guest_try_call(PSCI_BASE + PSCI_SYSTEM_OFF, 0, 0, 0);
}

/* vCPU 1 asks whether it may take a device's interrupt, as vCPU 0 halts the partition. */
SCENARIO(arrival_against_a_halt, devices)
{
	explore_move(1, stop, ask_whether_to_take, NULL);
}
