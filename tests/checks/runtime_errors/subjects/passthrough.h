/* Devices' interrupts: kernel/interrupts/passthrough.c and kernel/routing. */

#define HOLDS_ANY(vcpu) ((vcpu)->held.words != 0)

INVARIANT(vcpu, held, has_words)
{
	HOLDS(ARE_WORDS(vcpu->held.words));
}

INVARIANT(vcpu, pending_work, has_interrupts_to_clear)
{
	HOLDS(!work_has(vcpu, WORK(CLEAR_DEVICE_IRQS)) || HOLDS_ANY(vcpu));
}

INVARIANT(core, masked, exists)
{
	A_VCPU_OR_NULL(core->masked);
}

CONTRACT(passthrough_mask)
{
	REQUIRES(HOLDS_ANY(vcpu));
	CALL;
}

CONTRACT(passthrough_unmask)
{
	REQUIRES(HOLDS_ANY(vcpu));
	CALL;
}

LOOP(passthrough_init, 1)
{
}

LOOP(set_switch_times, 1)
{
}

CONTRACT(passthrough_reset)
{
	REQUIRES(HOLDS_ANY(first));
	CALL;
	ENSURES(HOLDS_ANY(first));
}

LOOP(passthrough_reset, 1)
{
}

CONTRACT(passthrough_follow_route)
{
	bool held_any = HOLDS_ANY(caller);
	bool is_one_of_several = routing_applies(caller);
	bool was_paused = IS_PAUSED(caller);

	CALL;
	ENSURES(HOLDS_ANY(caller) || !held_any);
	ENSURES(result || !is_one_of_several || routing_applies(caller));
	ENSURES(result || was_paused || !IS_PAUSED(caller));
}

LOOP(passthrough_follow_route, 1)
{
	HOLDS(number < the_record.vcpus.count);
}

LOOP(fetch_pending, 1)
{
}

FAULT(passthrough_end_switch, "if (passthrough_has_any(next))", "");

#if PROFILE_HAS_ROUTING

#define IS_SPI(intid) ((intid) >= GIC_FIRST_SPI && (intid) < INTIDS)

INVARIANT(vcpu, holder, has_words)
{
	HOLDS(ARE_WORDS(vcpu->holder.open.words) &&
	      (!vcpu->holder.is_one_of_several || vcpu->holder.open.words != 0));
}

extern const unsigned the_word;
#define THE_WORD (the_word % GIC_WORDS)

INVARIANT(partition, moves, are_of_spis)
{
	HOLDS(ARE_WORDS(partition->moves.owned.words | partition->moves.due.words));
	HOLDS(!is_member(partition->moves.due.words, THE_WORD) || partition->moves.due.bits[THE_WORD] != 0);
	A_VCPU_OR_NULL(partition->moves.from);
	HOLDS(partition->moves.from == NULL || IS_SPI(partition->moves.moving));
}

LOOP(routing_init, 1)
{
	HOLDS(HOLDS_ANY(first));
}

CONTRACT(routing_mask)
{
	REQUIRES(HOLDS_ANY(vcpu));
	CALL;
}

CONTRACT(routing_unmask)
{
	REQUIRES(vcpu->holder.is_one_of_several);
	CALL;
}

CONTRACT(routing_unmask_gains)
{
	REQUIRES(vcpu->holder.is_one_of_several);
	CALL;
}

CONTRACT(routing_mask_stray)
{
	REQUIRES(intid < INTIDS);
	CALL;
}

CONTRACT(routing_ask)
{
	REQUIRES(IS_SPI(intid));
	CALL;
}

LOOP(routing_ask_for_all, 1)
{
	HOLDS(ARE_WORDS(left));
}

CONTRACT(routing_next)
{
	bool is_one_of_several = routing_applies(caller);

	if (PROVING && the_partition.moves.due.words != 0) {
		ASSUME("any-element", lowest_member(the_partition.moves.due.words) == THE_WORD);
	}
	CALL;
	ENSURES(routing_applies(caller) == is_one_of_several);
	ENSURES(result == 0 || (IS_SPI(result) && caller->partition->moves.from != NULL));
}

LOOP(holder_of, 1)
{
	HOLDS(number < the_record.vcpus.count);
}

CONTRACT(routing_move)
{
	bool held_any = HOLDS_ANY(caller);

	REQUIRES(caller->partition->moves.from != NULL);
	CALL;
	ENSURES(HOLDS_ANY(caller) || !held_any);
}

FAULT(routing_move, "moves->due.bits[intid / 32] == 0", "0");

#endif
