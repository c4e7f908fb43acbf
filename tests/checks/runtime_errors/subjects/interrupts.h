/* kernel/banks, and where kernel/interrupts keeps its sets. vgic_lists.h and vgic_registers.h have the rest.
 */

#define FURTHER(vcpu) (record_of_vcpu(vcpu)->further_banks)
#define HAS_NO_SGI(virqs) (((virqs)&VGIC_SGI_VIRQS) == 0)
#define ARE_TIMERS(virqs) (((virqs) & ~(BIT(PART_INTID_VIRTUAL_TIMER) | BIT(PART_INTID_PHYSICAL_TIMER))) == 0)

FACT(config_partition, further_banks, count)
{
	ASSUME("bank-count", record->further_banks <= (PROFILE_HAS_BANKS ? BANK_BLOCKS : 0));
}

FACT(config_interrupt, intid, is_spi)
{
	ASSUME("intids", record->intid >= GIC_FIRST_SPI && record->intid < GIC_FIRST_SPECIAL);
}

FACT(config_interrupt, is_device, is_flag)
{
	ASSUME("intids", record->is_device <= 1);
}

ELEMENT(config_interrupt)
{
	if (table == TABLE(the_record.interrupts)) {
		ASSUME("virqs", record->virq >= VGIC_FIRST_SHARED &&
					record->virq / CONFIG_BANK_SIZE <= the_record.further_banks);
	}
}

/* ---- What follows a vCPU in the arena: its tables, and then its further banks ---- */

#define SIZE_OF_STATE(vcpu) (CONFIG_VCPU_STATE_SIZE + FURTHER(vcpu) * (uint64_t)CONFIG_BANK_STATE_SIZE)
#define TABLES_FOR(further) \
	(CONTEXT_INTIDS * sizeof(uint16_t) + ((further) + 1) * CONFIG_BANK_SIZE * sizeof(uint64_t))
#define SIZE_OF_TABLES(vcpu) TABLES_FOR(FURTHER(vcpu))

ALWAYS(context_tables, virq_of)
{
	HOLDS((value == 0 || value >= GIC_SGI_COUNT) && value / CONFIG_BANK_SIZE <= the_record.further_banks);
}

/* For a proof in which two looks at them must agree. */
struct context_tables *the_tables = NULL;

struct context_tables *MODEL(context_tables)(const struct context *context)
{
	RELIES_ON("arena");
	return the_tables != NULL ? the_tables : NEW_BYTES(SIZE_OF_TABLES(&the_vcpu));
}

CONTRACT(context_tables)
{
	context = NEW_BYTES(SIZE_OF_STATE(&the_vcpu));
	CALL;
	ENSURES(OFFSET_OF(result) == CONTEXT_VIRQ_OF && IS_VALID(result, SIZE_OF_TABLES(&the_vcpu)));
}

#if PROFILE_HAS_BANKS

/* Nothing is known of a further bank. The kernel holds two at a time, which may be the same. */
struct vgic_bank the_bank, the_other_bank;

void *MODEL(banks_room)(const struct vcpu *vcpu, unsigned number)
{
	RELIES_ON("few-objects");
	CHECK(number <= FURTHER(vcpu));
	ARBITRARY(the_bank);
	ARBITRARY(the_other_bank);
	return number == 0 ? NULL : ANY_TRUTH() ? &the_bank : &the_other_bank;
}

/* So a bank's place depends on nothing but its number and its partition, and overlaps nothing. */
CONTRACT(banks_room)
{
	REQUIRES(number <= FURTHER(vcpu));
	the_vcpu.banks.room =
		(uint8_t *)NEW_BYTES(SIZE_OF_STATE(vcpu)) + CONTEXT_VIRQ_OF + SIZE_OF_TABLES(vcpu);

	const uint8_t *first = the_vcpu.banks.room;

	CALL;
	the_vcpu.banks.room -= CONTEXT_VIRQ_OF;
	ENSURES(number == 0 ? result == NULL
			    : result == first + (number - 1) * BANK_ROOM && IS_VALID(result, BANK_ROOM));
}

FAULT(banks_room, "(number - 1)", "number");

INLINE(banks_init, banks_note, banks_take_marked, banks_rank, banks_most_urgent);
UNROLL(banks_rank, 1, GIC_PRIORITY_BITS);
UNROLL(banks_most_urgent, 1, GIC_PRIORITY_BITS);
ESTABLISHES(vgic_init, vcpu, banks);

ALWAYS(banks, of_block)
{
	HOLDS(value <= the_record.further_banks);
}

INVARIANT(vcpu, banks, are_its_own)
{
	uint64_t further = FURTHER(vcpu);
	const struct banks *banks = &vcpu->banks;
	uint64_t named = banks->marked | banks->marked_by_own_core | banks->rankings[0].members |
			 banks->rankings[1].members;

	HOLDS(banks->further == further && named >> further <= 1 && banks->paused_at <= GIC_LISTS);
	/* Their room begins where the tables end. */
	HOLDS(OFFSET_OF(banks->room) == TABLES_FOR(further));
}

FAULT(banks_mark_all, "further + 1", "further + 2");

#endif

/* A bank's number serves as its offset. */
uintptr_t MODEL(vgic_bank_offset)(struct vcpu *vcpu, unsigned number)
{
	CHECK(number <= FURTHER(vcpu));
	return number;
}

struct vgic_bank *MODEL(vgic_twin)(struct vcpu *vcpu, uintptr_t offset)
{
	return vgic_bank(vcpu, offset);
}

CONTRACT(vgic_bank_offset)
{
	REQUIRES(number <= FURTHER(vcpu));
	CALL;
}

CONTRACT(vgic_twin)
{
	CALL;
	ENSURES((uintptr_t)result - (uintptr_t)vcpu == offset);
}

CONTRACT(vgic_find)
{
	if (PROVING) {
		the_tables = NEW_BYTES(SIZE_OF_TABLES(vcpu));
	}
	CALL;
	ENSURES(result.bank <= FURTHER(vcpu) &&
		(intid < GIC_FIRST_SPI || result.bank != 0 || HAS_NO_SGI(result.set)));
	ENSURES(intid < GIC_FIRST_SPI ? result.set == BIT(intid) : intid < CONTEXT_INTIDS || result.set == 0);
}

/* vgic_find is no more than these two calls. */
uint64_t MODEL_IN(vgic_set_of, write_priorities)(const struct vcpu *vcpu, uint64_t intid)
{
	return vgic_find(vcpu, intid).set;
}

unsigned MODEL_IN(vgic_bank_of, write_priorities)(const struct vcpu *vcpu, uint64_t intid)
{
	return vgic_find(vcpu, intid).bank;
}

FAULT(vgic_set_of, "intid >= 1024", "intid > 1024");

/* ---- The first bank ---- */

INVARIANT(vcpu, vgic, is_its_own)
{
	HOLDS(ARE_TIMERS(vcpu->vgic.first.hardware & VGIC_PRIVATE_VIRQS) &&
	      ARE_VCPUS(vcpu, vcpu->vgic.to_tell));
}

INVARIANT(partition, distributor, is_its_own)
{
	HOLDS(partition->distributor.banks_to_reset <= record_of(partition)->further_banks);
	HOLDS(HAS_NO_SGI(partition->distributor.asserted));
}

#if BOARD_GIC_VERSION == 2

/* Eight at once, as each step of an invariant is taken many times. */
#define HAS_SENDER(senders, virqs, n) (((virqs) >> (n)&1) == 0 | ((senders) >> 8 * (n)&0xff) != 0)
#define FOUR_HAVE_SENDERS(senders, virqs, n)                                 \
	(HAS_SENDER(senders, virqs, n) & HAS_SENDER(senders, virqs, n + 1) & \
	 HAS_SENDER(senders, virqs, n + 2) & HAS_SENDER(senders, virqs, n + 3))
#define HAVE_SENDERS(senders, virqs) \
	(FOUR_HAVE_SENDERS(senders, virqs, 0) & FOUR_HAVE_SENDERS(senders, virqs, 4))

bool have_senders(const struct vcpu *vcpu, uint64_t virqs)
{
	const uint64_t *words = (const void *)vcpu->vgic.senders.pending;
	uint64_t low = words[0];
	uint64_t high = words[1];

	return HAVE_SENDERS(low, virqs) & HAVE_SENDERS(high, virqs >> 8);
}

/* Each call of reset_bank is proved to set it up, and boot resets every partition. */
ESTABLISHES(each_reset_bank, vcpu, vgic);

INVARIANT(vcpu, vgic, sgis_have_senders)
{
	const struct vgic_bank *first = &vcpu->vgic.first;

	HOLDS(have_senders(vcpu, first->states[VGIC_PENDING]));
	HOLDS(HAS_NO_SGI(~first->settings[VGIC_ROUTED_HERE] | first->arrived | vcpu->vgic.raised));
}

#define MAY_FILL(vcpu) have_senders(vcpu, (vcpu)->vgic.first.ready)
#else
#define MAY_FILL(vcpu) true
#endif

#if BOARD_GIC_VERSION == 2 && PROFILE_HAS_BANKS
INVARIANT(vcpu, banks, may_resume)
{
	HOLDS(vcpu->banks.paused_at == 0 || (vcpu->banks.marked | vcpu->banks.marked_by_own_core) != 0 ||
	      MAY_FILL(vcpu));
}

#define IS_PAUSED(vcpu) ((vcpu)->banks.paused_at != 0)
#else
#define IS_PAUSED(vcpu) false
#endif

/* ---- Their life ---- */

LOOP(vgic_init, 1)
{
#if PROFILE_HAS_BANKS
	invariant__vcpu__banks__are_its_own(vcpu);
	HOLDS(vcpu->banks.paused_at == 0);
#endif
}

FAULT(vgic_init, "= each->virq;", "= each->intid;");

LOOP(vgic_shut_down, 1)
{
}

CONTRACT(reset_bank)
{
	REQUIRES(number <= FURTHER(vcpu));
	if (PROVING && number == 0) {
		ARBITRARY(vcpu->vgic.first.settings[VGIC_ROUTED_HERE]);
	}
	CALL;
	ENSURES(number != 0 || vcpu->vgic.first.states[VGIC_PENDING] == 0);
#if PROFILE_HAS_BANKS
	ENSURES(vcpu->banks.marked != 0);
#endif
}

LOOP(vgic_reset, 1)
{
}

APART(vgic_reset_further_bank);

LOOP(vgic_reset_further_bank, 1)
{
	HOLDS(distributor->banks_to_reset != 0);
}

LOOP(vgic_stop, 1)
{
}

LOOP(vgic_stop, 2)
{
}

FAULT(vgic_stop, "number <= banks_further(vcpu)", "number <= 16");
