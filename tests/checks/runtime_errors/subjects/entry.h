/* kernel/entry, and what kernel/arch offers it alone. */

/* ---- Traps ---- */

APART(emulate_access, other_trap, refuse_access, emulate_system_instruction);

CONTRACT(emulate_decoded_access)
{
	REQUIRES(PROFILE_HAS_DECODING);
	CALL;
}

CONTRACT(came_from_el0)
{
	OBJECT(context);
	CALL;
}

CONTRACT(errata_fault_is_false)
{
	OBJECT(context);
	CALL;
}

CONTRACT(trng_forward)
{
	ROOM(x, 4 * sizeof(uint64_t));
	CALL;
	CHANGES_BYTES(x, 4 * sizeof(uint64_t));
}

LOOP(clean_ram, 1)
{
	HOLDS(cleaned < pages);
}

FAULT(clean_ram, "cleaned >= pages", "cleaned > pages");
FAULT(guest_register, "number < ", "number <= ");
FAULT(loaded_value, "(8 <<", "(16 <<");

/* ---- Assembly that kernel/arch alone calls ---- */

CONTRACT(arch_zero)
{
	REQUIRES(IS_WHOLE_LINES(size));
	ROOM(bytes, size);
	ROOM(saved, 8 * sizeof(uint64_t));
	CALL;
	CHANGES_BYTES(bytes, size);
	CHANGES_NOTHING_READ(saved);
}

/* The vector registers follow the system registers. */
#define SAVED_REGISTERS \
	(offsetof(struct guest_registers, vdisr_el2) - offsetof(struct guest_registers, system))

CONTRACT(arch_save_registers)
{
	ROOM(registers, SAVED_REGISTERS);
	CALL;
	CHANGES_NOTHING_READ(registers);
}

CONTRACT(arch_load_registers)
{
	ROOM(registers, SAVED_REGISTERS);
	CALL;
}

/* ---- The start of a core ---- */

FACT(config_header, el2_table, within)
{
	ASSUME("page-tables", (uint64_t)record->el2_table + CONFIG_PAGE_SIZE <= the_header.size);
}

CONTRACT(entry_enable_mmu)
{
	ROOM(table, CONFIG_PAGE_SIZE);
	CALL;
}

CONTRACT(entry_boot_secondary)
{
	RELIES_ON("assembly");
	REQUIRES(core < SMP_MOST_CORES && IS_IN_USE(core));
	CALL;
}

CONTRACT(entry_init_core)
{
	REQUIRES(core < CONFIG_MAX_CORES);
	CALL;
}

#define GIVES_TEXT_OR_NULL(function)  \
	CONTRACT(function)            \
	{                             \
		CALL;                 \
		if (result != NULL) { \
			TEXT(result); \
		}                     \
	}

GIVES_TEXT_OR_NULL(features_missing)
GIVES_TEXT_OR_NULL(speculation_defend)

CONTRACT(spin_table_call)
{
	REQUIRES(core < CONFIG_MAX_CORES);
	CALL;
}

#if !BOARD_HAS_PSCI
/* The configuration's cores share one word. */
#define FIRST_OF(...) FIRST_OF_THESE(__VA_ARGS__)
#define FIRST_OF_THESE(first, ...) first

bool used_cores_have_addresses(void)
{
	const uintptr_t addresses[CONFIG_MAX_CORES] = {BOARD_RELEASE_ADDRESSES};
	bool all = true;

	for (unsigned core = 1; core < CONFIG_MAX_CORES; core++) {
		all &= !IS_IN_USE(core) || addresses[core] != 0;
	}
	return all;
}

UNROLL(spin_table_release, 1, CONFIG_MAX_CORES);

void MODEL_IN(machine_flush, spin_table_release)(const uint8_t *bytes, uint64_t size)
{
	CHECK((uintptr_t)bytes == FIRST_OF(BOARD_RELEASE_ADDRESSES) && size == sizeof(uintptr_t));
}
#endif

CONTRACT(spin_table_release)
{
#if !BOARD_HAS_PSCI
	if (PROVING) {
		ASSUME("release-addresses", used_cores_have_addresses());
		__CPROVER_allocated_memory(FIRST_OF(BOARD_RELEASE_ADDRESSES), sizeof(uintptr_t));
	}
#endif
	CALL;
}
