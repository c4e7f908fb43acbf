/* kernel/companion, and its part of kernel/arch. */

#if PROFILE_HAS_COMPANION

extern const bool the_partition_has_companion, the_other_has_companion;

#define PARTITION_HAS_COMPANION(partition) \
	((partition) == &the_partition ? the_partition_has_companion : the_other_has_companion)
#define HAS_COMPANION(vcpu) ((vcpu) == &the_stranger ? the_other_has_companion : the_partition_has_companion)

/* That of the_partition. */
struct companion the_companion;

ESTABLISHES(companion_init, partition, companion);

INVARIANT(partition, companion, described)
{
	HOLDS(partition->companion.heard == 0 || PARTITION_HAS_COMPANION(partition));
	if (partition == &the_partition) {
		POINTS(partition->companion.state, the_partition_has_companion ? &the_companion : NULL);
		if (the_partition_has_companion) {
			OBJECT(the_companion.config);
			HOLDS(the_record.heard_doorbells + the_companion.config->interrupt_count <
			      CONFIG_FIRST_BANK_INTERRUPTS);
		}
	}
}

INVARIANT(variable, the_companion, valid)
{
	HOLDS(ARE_VCPUS(&the_vcpu, the_companion.waiters) && (the_companion.waits & ~WAITS) == 0);
	HOLDS(the_companion.access.count == 0 || IS_SIZE(the_companion.access.size));
}

/* ---- Nothing leads a vCPU to a companion that its partition lacks. ---- */

INVARIANT(vcpu, visit, has_companion)
{
	HOLDS(!vcpu->visit.is_inside || HAS_COMPANION(vcpu));
}

INVARIANT(vcpu, pending_work, has_companion)
{
	HOLDS(!work_has(vcpu, WORK(COMPANION)) || HAS_COMPANION(vcpu));
}

INVARIANT(vcpu, alarms, has_companion)
{
	HOLDS(vcpu->alarms[ALARM_COMPANION] == NEVER || HAS_COMPANION(vcpu));
}

#define NEEDS_COMPANION(function)              \
	CONTRACT(function)                     \
	{                                      \
		REQUIRES(HAS_COMPANION(vcpu)); \
		CALL;                          \
	}

NEEDS_COMPANION(companion_take)
NEEDS_COMPANION(companion_return)
NEEDS_COMPANION(companion_wake)
NEEDS_COMPANION(companion_step)

CONTRACT(companion_claims)
{
	CALL;
	ENSURES(!result || HAS_COMPANION(vcpu));
}

CONTRACT(companion_hand_over)
{
	OBJECT(access);
	REQUIRES(HAS_COMPANION(vcpu) && IS_SIZE(access->size));
	CALL;
}

FAULT(companion_note_start, "companion_of(vcpu) != ", "vcpu != ");
FAULT(companion_return, "if (interrupts != 0)", "");

/* ---- From the blob ---- */

IN_MEMORY(config_companion);

const uint8_t *the_blob_with_companions = NULL;

const uint8_t *MODEL_IN(machine_blob, companion_init)(void)
{
	return the_blob_with_companions;
}

uint8_t *MODEL_IN(machine_mapped, companion_init)(uint64_t offset)
{
	RELIES_ON("arena");
	CHECK(offset != 0);
	return (uint8_t *)&the_companion;
}

void assume_record_of_companion(void)
{
	ASSUME("companions",
	       the_header.companions + the_header.partitions.count * sizeof(struct config_companion) <=
		       the_header.size);

	const struct config_companion *record =
		(const void *)(the_blob_with_companions + the_header.companions +
			       the_partition_index * sizeof(*record));

	ASSUME("companions", the_partition_has_companion == (record->state != 0));
	ASSUME("page-tables", (uint64_t)record->stage2_table + CONFIG_PAGE_SIZE <= the_header.size);
	ASSUME("companion-interrupts",
	       record->state == 0 ||
		       the_record.heard_doorbells + record->interrupt_count < CONFIG_FIRST_BANK_INTERRUPTS);
}

CONTRACT(companion_init)
{
	if (PROVING) {
		the_blob_with_companions = NEW_BYTES(the_header.size);
		if (the_header.companions != 0) {
			assume_record_of_companion();
		} else {
			ASSUME("companions", !the_partition_has_companion);
		}
	}
	CALL;
}

#else
#define HAS_COMPANION(vcpu) false
#endif

/* ---- kernel/arch ---- */

CONTRACT(machine_init_companion)
{
	OBJECT(space);
	ROOM(stage2_table, CONFIG_PAGE_SIZE);
	CALL;
	CHANGES(*space);
}

CONTRACT(machine_enter_companion)
{
	OBJECT(context);
	OBJECT(guest);
	OBJECT(companion);
	CALL;
	CHANGES(*guest);
	CHANGES(context->guest);
	CHANGES(context->vttbr_el2);
}

CONTRACT(machine_leave_companion)
{
	OBJECT(context);
	OBJECT(guest);
	CALL;
	CHANGES(context->vttbr_el2);
}

CONTRACT(machine_abandon_companion)
{
	OBJECT(context);
	OBJECT(guest);
	CALL;
	CHANGES(context->vttbr_el2);
}
