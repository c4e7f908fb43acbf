/* Chooses each core's defences, as docs/speculation.md explains. Only a board that speculates links it. */
#include "arch/arch.h"
#include "arch/registers.h"
#include "console/console.h"
#include "entry/entry.h"
#include "lib/line.h"
#include <base.h>
#include <board.h>
#include <machine.h>
#include <psci_functions.h>
#include <speculation.h>

#define PFR0_CSV2(pfr0) FIELD(pfr0, 56, 4)
#define CSV2_WITH_HISTORY 3U
#define PFR1_SSBS(pfr1) FIELD(pfr1, 4, 4)
#define MMFR1_ECBHB(mmfr1) FIELD(mmfr1, 60, 4)
#define PSCI_1_0 0x10000
#define CORTEX_A57 0x4100d070
#define CORTEX_A77 0x4100d0d0
#define MIDR_REVISION(midr) ((FIELD(midr, 20, 4) << 4) | FIELD(midr, 0, 4)) /* r1p2 is 0x12 */

/* The one that firmware_vectors calls. All cores have the same firmware. */
FOR_ASSEMBLY uint32_t firmware_workaround;

/* Older firmware need not survive a call that it does not know, so each question vouches for the next. */
static int32_t ask_about(uint32_t workaround)
{
	if (!BOARD_HAS_PSCI || (firmware_call(PSCI_BASE + PSCI_VERSION, 0, 0, 0) < PSCI_1_0) ||
	    (firmware_call(PSCI_BASE + PSCI_FEATURES, SMCCC_VERSION, 0, 0) < 0) ||
	    (firmware_call(SMCCC_VERSION, 0, 0, 0) < SMCCC_1_1)) {
		return SMCCC_NOT_SUPPORTED;
	}
	return firmware_call(SMCCC_ARCH_FEATURES, workaround, 0, 0);
}

static void use_vectors(const uint8_t *vectors)
{
	WRITE_REGISTER(vbar_el2, (uintptr_t)vectors);
	BARRIER("isb");
}

static bool use_firmware(uint32_t workaround)
{
	if (!BOARD_CALLS_WORKAROUND || (ask_about(workaround) != WORKAROUND_OFFERED)) {
		return false;
	}
	firmware_workaround = workaround;
	use_vectors(firmware_vectors);
	return true;
}

static void defend_branches(struct workarounds *state)
{
	uint64_t csv2 = PFR0_CSV2(READ_REGISTER(id_aa64pfr0_el1));

	state->targets = (csv2 != 0U) ? WORKAROUND_NOT_NEEDED_HERE : WORKAROUND_OFFERED;
	state->history = WORKAROUND_OFFERED;
	if ((csv2 >= CSV2_WITH_HISTORY) ||
	    ((csv2 != 0U) && (MMFR1_ECBHB(READ_REGISTER(id_aa64mmfr1_el1)) != 0U))) {
		state->history = WORKAROUND_NOT_NEEDED_HERE;
	} else if ((csv2 != 0U) && (BOARD_HISTORY_TURNS != 0)) {
		use_vectors(loop_vectors);
	} else if (BOARD_TOGGLES_MMU) {
		use_vectors(firmware_vectors);
	} else if (!use_firmware(SMCCC_ARCH_WORKAROUND_3)) {
		bool emptied = (csv2 == 0U) && use_firmware(SMCCC_ARCH_WORKAROUND_1);

		if ((csv2 == 0U) && !emptied) {
			state->targets = SMCCC_NOT_SUPPORTED;
		}
		/* On the models that the tool knows, emptying the predictor takes its history too. */
		if (!emptied || (BOARD_PROCESSOR == 0)) {
			state->history = SMCCC_NOT_SUPPORTED;
		}
	}
}

/* With SSBS, each guest chooses for itself, and SCTLR_EL2.DSSBS, being 0, keeps the kernel safe. */
static bool defend_stores(struct workarounds *state)
{
	state->stores = SMCCC_NOT_SUPPORTED;
	if (PFR1_SSBS(READ_REGISTER(id_aa64pfr1_el1)) != 0U) {
		return true;
	}

	int32_t answer = ask_about(SMCCC_ARCH_WORKAROUND_2);

	if (answer == WORKAROUND_OFFERED) {
		(void)firmware_call(SMCCC_ARCH_WORKAROUND_2, 1, 0, 0); /* on, and no guest can turn it off */
	} else if ((answer != WORKAROUND_NOT_NEEDED_HERE) && (answer != WORKAROUND_NEVER_NEEDED)) {
		return false;
	}
	state->stores = WORKAROUND_NEVER_NEEDED;
	return true;
}

/* Cores come up one at a time, and before any partition runs. */
static void warn(const char *lack)
{
	struct line line;

	line.length = 0;
	line_add_number(&line, KERNEL_PREFIX "warning: core ", machine_core(), 10);
	line_add(&line, ": ");
	line_add(&line, lack);
	console_send_and_wait(&line);
}

static bool is_no_later_than(uint64_t model, uint64_t revision)
{
	uint64_t midr = READ_REGISTER(midr_el1);

	return ((midr & MIDR_MODEL) == model) && (MIDR_REVISION(midr) <= revision);
}

/* Nothing that EL2 can do prevents these. */
static void warn_of_errata(void)
{
	if (BOARD_HAS_ERRATUM_834220 && is_no_later_than(CORTEX_A57, 0x12)) {
		warn("a partition can hang this core by erratum 832075");
	}
	if (BOARD_HAS_ERRATUM_1508412 && is_no_later_than(CORTEX_A77, 0x10)) {
		warn("a partition can hang this core by erratum 1508412");
	}
}

const char *speculation_defend(bool in_order)
{
	struct workarounds *state = &offered_workarounds[machine_core()];
	const char *lack = NULL;

	if (in_order) {
		*state = (struct workarounds){.targets = WORKAROUND_NOT_NEEDED_HERE,
					      .stores = WORKAROUND_NEVER_NEEDED,
					      .history = WORKAROUND_NOT_NEEDED_HERE};
		return NULL;
	}
	if ((BOARD_PROCESSOR != 0) && ((READ_REGISTER(midr_el1) & MIDR_MODEL) != BOARD_PROCESSOR)) {
		return "the processor is not the model that the board file names";
	}
	warn_of_errata();
	defend_branches(state);
	if (!defend_stores(state)) {
		lack = "the firmware lacks SMCCC_ARCH_WORKAROUND_2, against speculation past stores";
	}
	if (state->history == SMCCC_NOT_SUPPORTED) {
		lack = "the firmware lacks SMCCC_ARCH_WORKAROUND_3, against speculation at branches";
	}
	if ((lack == NULL) || !BOARD_ACCEPTS_SPECULATION) {
		return lack;
	}
	warn(lack);
	return NULL;
}
