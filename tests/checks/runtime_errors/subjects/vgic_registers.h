/* kernel/interrupts: the registers that a guest reads and writes. */

#define IS_SET(set) ((set) < SET(priorities))

/* ---- Arrays ---- */

#define A_FRAME(caller, frame)           \
	REQUIRES((caller) == &the_vcpu); \
	ONE_OF((frame).owner, NULL, &the_vcpu, &the_sibling)
#define ARE_HOLDERS(holders) ((holders).first < (holders).last && (holders).last <= the_record.vcpus.count)

CONTRACT(vgic_read_array)
{
	A_FRAME(caller, frame);
	REQUIRES(IS_SIZE(size));
	CALL;
}

LOOP(vgic_read_array, 1)
{
	HOLDS(bank <= FURTHER(caller));
}

CONTRACT(read_set)
{
	REQUIRES(caller == &the_vcpu && ARE_HOLDERS(holders) && bank <= FURTHER(caller) && IS_SET(set));
	CALL;
}

LOOP(bits_from_virqs, 1)
{
	HOLDS(virq <= CONFIG_BANK_SIZE);
}

LOOP(virqs_from_bits, 1)
{
	HOLDS(virq != 0 && virq <= CONFIG_BANK_SIZE);
}

FAULT(bits_from_virqs, "place < span.count", "place <= span.count");

CONTRACT(vgic_write_array)
{
	A_FRAME(caller, frame);
	REQUIRES(IS_SIZE(size) && (BOARD_GIC_VERSION == 3 || offset != GIC_ISPENDR || HAS_NO_SGI(value)));
	CALL;
}

LOOP(vgic_write_array, 1)
{
	HOLDS(bank <= FURTHER(caller));
}

CONTRACT(write_priorities)
{
	REQUIRES(number <= FURTHER(keeper));
	CALL;
}

LOOP(write_priorities, 1)
{
}

UNROLL(write_priorities, 2, GIC_PRIORITY_BITS);

#define PENDING_SET SET(states[VGIC_PENDING])
/* The invariants speak of two of a bank's sets. A write at an unknown offset would cost CBMC dearly. */
#define IS_FREE_SET(set) (IS_SET(set) && (set) != PENDING_SET && (set) != SET(settings[VGIC_ROUTED_HERE]))

uint64_t *MODEL_IN(set_at, write_sets)(struct vgic_bank *bank, size_t set)
{
	CHECK(set == PENDING_SET || IS_FREE_SET(set));
	return set == PENDING_SET ? &bank->states[VGIC_PENDING] : NEW_BYTES(sizeof(uint64_t));
}

CONTRACT(write_sets)
{
	REQUIRES(caller == &the_vcpu && ARE_HOLDERS(holders) && number <= FURTHER(caller));
	REQUIRES((array.set == PENDING_SET || IS_FREE_SET(array.set)) && IS_FREE_SET(array.notes));
	REQUIRES(BOARD_GIC_VERSION == 3 || number != 0 || array.set != PENDING_SET || HAS_NO_SGI(virqs.set) ||
		 array.effect == CLEARS);
	CALL;
}

LOOP(write_sets, 1)
{
	HOLDS(holder < holders.last);
}

CONTRACT(note_changed)
{
	REQUIRES(caller == &the_vcpu && ARE_HOLDERS(holders) && number <= FURTHER(caller));
	CALL;
}

LOOP(note_changed, 1)
{
}

FAULT(holders_of, "vcpu_number(frame.owner) + 1", "vcpu_number(frame.owner) + 2");

/* ---- Routes and levels ---- */

/* Nothing is known of a route. */
CONTRACT(route_of)
{
	REQUIRES(virq.set != 0 && virq.bank <= FURTHER(caller));
	CALL;
	OBJECT(result);
}

CONTRACT(vgic_write_route)
{
	REQUIRES(intid >= GIC_FIRST_SPI && target < record_of_vcpu(caller)->vcpus.count);
	CALL;
}

LOOP(vgic_write_route, 1)
{
}

APART(vgic_read_route, vgic_enable_groups);

LOOP(vgic_enable_groups, 1)
{
}

CONTRACT(vgic_set_level)
{
	REQUIRES(HAS_NO_SGI(virqs));
	CALL;
}

LOOP(vgic_set_level, 1)
{
}

/* ---- Each version's frames ---- */

CONTRACT(vgic_read_distributor)
{
	REQUIRES(IS_SIZE(size));
	CALL;
}

CONTRACT(vgic_write_distributor)
{
	REQUIRES(IS_SIZE(size));
	CALL;
}

#define IS_IN_REDISTRIBUTORS(caller, offset) \
	(BOARD_GIC_VERSION == 3 && (offset) / PART_GICR_STRIDE < record_of_vcpu(caller)->vcpus.count)

CONTRACT(vgic_v3_read_redistributor)
{
	REQUIRES(IS_SIZE(size) && IS_IN_REDISTRIBUTORS(caller, offset));
	CALL;
}

CONTRACT(vgic_v3_write_redistributor)
{
	REQUIRES(IS_SIZE(size) && IS_IN_REDISTRIBUTORS(caller, offset));
	CALL;
}

#if BOARD_GIC_VERSION == 2

LOOP(senders_of, 1)
{
	HOLDS(used <= LOW_BITS(GIC_LISTS));
}

CONTRACT(write_vcpu_sets)
{
	REQUIRES(size <= sizeof(uint32_t) && offset <= CONFIG_PAGE_SIZE);
	CALL;
}

UNROLL(write_vcpu_sets, 1, 4);
APART(send);

LOOP(send, 1)
{
	HOLDS(ARE_VCPUS(caller, targets));
}

FAULT(vgic_write_distributor, "value &= ~", "(void)");

#else

LOOP(post_sgi, 1)
{
	HOLDS(ARE_VCPUS(caller, targets));
}

FAULT(vgic_write_distributor, "affinity < ", "affinity <= ");

#endif
