/* kernel/interrupts: from the sets to the list registers and back. A list register may hold anything. */

/* In a contract, around its CALL. */
#define NOTE_PAUSE(vcpu) bool was_paused = IS_PAUSED(vcpu)
#define MAKES_NO_PAUSE(vcpu) ENSURES(was_paused || !IS_PAUSED(vcpu))

#define KEEPS_GOING(vcpu)                  \
	bool was_paused = IS_PAUSED(vcpu); \
	EACH_TURN;                         \
	HOLDS(was_paused || !IS_PAUSED(vcpu))

CONTRACT(vgic_try_deliver)
{
	REQUIRES(virq < CONFIG_BANK_SIZE);
	CALL;
}

CONTRACT(vgic_raise)
{
	REQUIRES(virq >= GIC_SGI_COUNT && virq < CONFIG_BANK_SIZE);
	CALL;
}

CONTRACT(vgic_arrive)
{
	REQUIRES(intid < CONTEXT_INTIDS);
	CALL;
}

FAULT(vgic_arrive, "list_at_once(lowest_member(free_lists), tables->direct_entry[virq])",
      "list_at_once(0, tables->direct_entry[intid])");

UNROLL(most_urgent, 1, GIC_PRIORITY_BITS);

CONTRACT(end_unlisted)
{
	NOTE_PAUSE(vcpu);
	CALL;
	MAKES_NO_PAUSE(vcpu);
}

LOOP(end_unlisted, 1)
{
	KEEPS_GOING(vcpu);
}

CONTRACT(take_back)
{
	NOTE_PAUSE(vcpu);
	CALL;
	MAKES_NO_PAUSE(vcpu);
}

LOOP(take_back, 1)
{
	KEEPS_GOING(vcpu);
	HOLDS(left <= LOW_BITS(GIC_LISTS));
}

UNROLL(take_back, 2, VGIC_STATES);

FAULT(lowest_or_last, "virqs | ", "virqs & ");

CONTRACT(settle)
{
	REQUIRES(number <= FURTHER(vcpu) && !IS_PAUSED(vcpu));
	CALL;
	ENSURES(result != DONE || MAY_FILL(vcpu));
}

UNROLL(settle, 1, VGIC_STATES);
UNROLL(copy_shared_priorities, 1, GIC_PRIORITY_BITS);

LOOP(renew_direct_entries, 1)
{
	KEEPS_GOING(vcpu);
}

LOOP(end_mappings, 1)
{
	KEEPS_GOING(vcpu);
}

LOOP(hand_over, 1)
{
	KEEPS_GOING(vcpu);
}

LOOP(tell_siblings, 1)
{
	HOLDS(ARE_VCPUS(vcpu, left));
}

CONTRACT(list_most_urgent)
{
	CASES(2);
	if (PROVING) {
		state = CASE;
	}
	REQUIRES(index < GIC_LISTS && (unsigned)state < VGIC_STATES && MAY_FILL(vcpu));
	CALL;
	ENSURES(MAY_FILL(vcpu));
}

LOOP(fill, 1)
{
	HOLDS(index <= GIC_LISTS && MAY_FILL(vcpu));
}

FAULT(fill, "(index == 0) ||", "");

#if BOARD_GIC_VERSION == 2
FAULT(take_most_urgent, "bank->ready &= ", "(void)");
#endif

/* ---- Questions ---- */

APART(vgic_listed, vgic_with_timer_levels);

LOOP(vgic_with_timer_levels, 1)
{
	HOLDS(ARE_TIMERS(timers));
}

LOOP(vgic_listed, 1)
{
	HOLDS(used <= LOW_BITS(GIC_LISTS));
}

FAULT(vgic_listed, "place < 32", "place < 65");
