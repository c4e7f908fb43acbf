/* Optional features of the processor: each is switched, has no state, or is hidden and trapped. */
#include "arch/arch.h"
#include "arch/registers.h"
#include "entry/entry.h"
#include <base.h>
#include <board.h>
#include <trng.h>

/* An identification register's four-bit field, as a mask. */
#define ID(lowest) (UINT64_C(0xf) << (lowest))

#define PFR0_EL0 ID(0)
#define PFR0_EL3 ID(12)
#define PFR0_FP ID(16)
#define PFR0_ADVSIMD ID(20)
#define PFR0_GIC ID(24)
#define PFR0_RAS ID(28)
#define PFR0_MPAM ID(40)
#define PFR0_AMU ID(44)
#define PFR0_DIT ID(48)
#define PFR0_CSV2 ID(56)
#define PFR0_CSV3 ID(60)
#define PFR0_EL1_AARCH64_ONLY BIT(4)
#define PFR0_CSV2_WITHOUT_SCXTNUM BIT(56)
#define PFR1_BT ID(0)
#define PFR1_SSBS ID(4)
#define PFR1_MPAM_FRAC ID(16)
#define PFR1_SME ID(24)
#define DFR0_PMUVER ID(8)
#define DFR0_PMSVER ID(32)
#define DFR0_TRACEFILT ID(40)
#define DFR0_SMALLEST_DEBUG 0x101006 /* Armv8 debug, with the two breakpoints and watchpoints it needs */
#define ISAR0_CRC32 ID(16)
#define ISAR0_TME ID(24)
#define ISAR0_RNDR ID(60)
#define ISAR1_POINTER_AUTHENTICATION (ID(4) | ID(8) | ID(24) | ID(28))
#define ISAR1_XS ID(56)
#define ISAR1_LS64 ID(60)
#define MMFR0_PARANGE ID(0)
#define MMFR0_UP_TO_TGRAN4 LOW_BITS(32)
#define MMFR0_FGT ID(56)
#define MMFR1_HAFDBS ID(0)
#define MMFR1_HPDS ID(12)
#define MMFR1_LO ID(16)
#define MMFR1_PAN ID(20)
#define MMFR1_HCX ID(40)
#define MMFR2_CNP ID(0)
#define MMFR2_UAO ID(4)
#define MMFR2_CCIDX ID(20)
#define MMFR2_AT ID(32)
#define MMFR2_E0PD ID(60)
#define MMFR4_E2H0_NEGATIVE BIT(27)
#define ICC_SRE_SRE BIT(0)
#define PMCR_N(pmcr) FIELD(pmcr, 11, 5)

#define CORTEX_A34 0x4100d020U
#define CORTEX_A35 0x4100d040U
#define CORTEX_A53 0x4100d030U
#define CORTEX_A55 0x4100d050U

#define ID_NUMBER(crm, op2) (((crm) << 3) | (op2))
#define ID_AA64MMFR2_EL1 S3_0_C0_C7_2
#define ID_AA64MMFR4_EL1 S3_0_C0_C7_4

/* A processor that has GICv3's system registers can use a GICv2 only with those turned off, at EL1 too. */
static bool turn_off_gic_registers(void)
{
	if ((READ_REGISTER(id_aa64pfr0_el1) & PFR0_GIC) == 0U) {
		return true;
	}
	WRITE_REGISTER(icc_sre_el2, 0);
	BARRIER("isb");
	return (READ_REGISTER(icc_sre_el2) & ICC_SRE_SRE) == 0U;
}

static bool has_mpam(void)
{
	return ((READ_REGISTER(id_aa64pfr0_el1) & PFR0_MPAM) != 0U) ||
	       ((READ_REGISTER(id_aa64pfr1_el1) & PFR1_MPAM_FRAC) != 0U);
}

/* EL3 traps MPAM's registers until told not to. Older firmware stops at that trap, so we cannot try. */
static bool may_use_mpam(void)
{
	return BOARD_MPAM_IS_OPEN || ((READ_REGISTER(id_aa64pfr0_el1) & PFR0_EL3) == 0U);
}

/* Implementer 0 is reserved for software, such as an emulator. */
static bool runs_in_order(void)
{
	uint64_t model = READ_REGISTER(midr_el1) & MIDR_MODEL;

	return (model == CORTEX_A53) || (model == CORTEX_A55) || (model == CORTEX_A35) ||
	       (model == CORTEX_A34) || ((model & MIDR_IMPLEMENTER) == 0U);
}

const char *features_missing(void)
{
	if ((READ_REGISTER(id_aa64isar0_el1) & ISAR0_CRC32) == 0U) {
		return "the processor lacks the CRC32 instructions";
	}
	if ((READ_REGISTER(id_aa64pfr0_el1) & PFR0_FP) == PFR0_FP) {
		return "the processor lacks floating point";
	}
	if ((BOARD_GIC_VERSION == 2) && !turn_off_gic_registers()) {
		return "the processor lacks the GICv2 that the image was built for";
	}
	if ((BOARD_GIC_VERSION == 3) && ((READ_REGISTER(id_aa64pfr0_el1) & PFR0_GIC) == 0U)) {
		return "the processor lacks the GICv3 that the image was built for";
	}
	if ((READ_REGISTER(id_aa64mmfr0_el1) & MMFR0_PARANGE) < BOARD_PARANGE) {
		return "the processor lacks " BOARD_PHYSICAL_BITS_TEXT "-bit physical addresses";
	}
	if ((READ_REGISTER(ID_AA64MMFR4_EL1) & MMFR4_E2H0_NEGATIVE) != 0U) {
		return "the processor lacks EL2 without the host extensions";
	}
	if (CTR_DMINLINE(READ_REGISTER(ctr_el0)) < CACHE_LINE) {
		return "the processor lacks 64-byte cache lines";
	}
	if (BOARD_HAS_RNDR && ((READ_REGISTER(id_aa64isar0_el1) & ISAR0_RNDR) == 0U)) {
		return "the processor lacks the RNDR that the board file names";
	}
	if (BOARD_HAS_TRNG && !trng_is_offered()) {
		return "the firmware lacks the TRNG that the board file names";
	}
	if (has_mpam() && !may_use_mpam() && !BOARD_MPAM_IS_TRAPPED) {
		return "the processor has MPAM, and the board file does not say whether the firmware traps it";
	}
	if (BOARD_SPECULATES) {
		return speculation_defend(runs_in_order());
	}
	return runs_in_order() ? NULL
			       : "the processor speculates, and the board file does not name its model";
}

static void trap_debug_and_monitors(void)
{
	uint64_t dfr0 = READ_REGISTER(id_aa64dfr0_el1);
	uint64_t mdcr = MDCR_TDA | MDCR_TDOSA | MDCR_TDRA;

	/* All ones means a monitor of the implementer's own design, which TIDCP covers. */
	if (((dfr0 & DFR0_PMUVER) != 0U) && ((dfr0 & DFR0_PMUVER) != DFR0_PMUVER)) {
		mdcr |= MDCR_TPM | MDCR_TPMCR | PMCR_N(READ_REGISTER(pmcr_el0));
		WRITE_REGISTER(pmcr_el0, 0);
		WRITE_REGISTER(pmuserenr_el0, 0);
	}
	if ((dfr0 & DFR0_PMSVER) != 0U) {
		mdcr |= MDCR_TPMS;
	}
	if ((dfr0 & DFR0_TRACEFILT) != 0U) {
		mdcr |= MDCR_TTRF;
	}
	WRITE_REGISTER(mdcr_el2, mdcr);
	WRITE_REGISTER(mdscr_el1, 0);
}

/* The guests' own two reset to unknown values, which would label all their accesses. */
static void trap_mpam(void)
{
	WRITE_REGISTER(MPAM0_EL1, 0);
	WRITE_REGISTER(MPAM1_EL1, 0);
	WRITE_REGISTER(MPAM2_EL2, MPAM2_TRAPMPAM0EL1 | MPAM2_TRAPMPAM1EL1);
	if ((READ_REGISTER(MPAMIDR_EL1) & MPAMIDR_HAS_HCR) != 0U) {
		WRITE_REGISTER(MPAMHCR_EL2, 0);
	}
}

/*
 * These reset to unknown values. In each, 0 keeps the newer features from the guest. The arm64 boot protocol
 * has the firmware let us write them.
 */
static void clear_newer_controls(void)
{
	if ((READ_REGISTER(id_aa64mmfr1_el1) & MMFR1_HCX) != 0U) {
		WRITE_REGISTER(HCRX_EL2, 0);
	}
	if ((READ_REGISTER(id_aa64mmfr0_el1) & MMFR0_FGT) != 0U) {
		WRITE_REGISTER(HFGRTR_EL2, 0);
		WRITE_REGISTER(HFGWTR_EL2, 0);
		WRITE_REGISTER(HFGITR_EL2, 0);
		WRITE_REGISTER(HDFGRTR_EL2, 0);
		WRITE_REGISTER(HDFGWTR_EL2, 0);
	}
}

void features_init_core(void)
{
	uint64_t pfr0 = READ_REGISTER(id_aa64pfr0_el1);
	/* The bits left clear trap pointer authentication, memory tagging and SCXTNUM. */
	uint64_t hcr = HCR_RW | HCR_VM | HCR_PTW | HCR_FMO | HCR_IMO | HCR_AMO | HCR_SWIO | HCR_TSW |
		       HCR_TID3 | HCR_TSC | HCR_TIDCP | HCR_TACR;

	if ((pfr0 & PFR0_RAS) != 0U) {
		hcr |= HCR_TERR | HCR_TEA;
	}
	if ((READ_REGISTER(id_aa64mmfr1_el1) & MMFR1_LO) != 0U) {
		hcr |= HCR_TLOR;
	}
	WRITE_REGISTER(hcr_el2, hcr);
	WRITE_REGISTER(hstr_el2, 0);
	WRITE_REGISTER(cptr_el2, CPTR_RES1 | CPTR_TZ | CPTR_TSM | CPTR_TTA |
					 (((pfr0 & PFR0_AMU) != 0U) ? CPTR_TAM : 0U));
	if (has_mpam() && may_use_mpam()) {
		trap_mpam();
	}
	trap_debug_and_monitors();
	clear_newer_controls();

	optional_registers.vdisr = (pfr0 & PFR0_RAS) != 0U;
	/* Firmware that leaves SME off traps this one. A fine-grained trap keeps guests from it, and spares
	 * us. */
	optional_registers.tpidr2 = ((READ_REGISTER(id_aa64pfr1_el1) & PFR1_SME) != 0U) &&
				    ((READ_REGISTER(id_aa64mmfr0_el1) & MMFR0_FGT) == 0U);
}

static uint64_t guest_pfr0(void)
{
	uint64_t real = READ_REGISTER(id_aa64pfr0_el1) & ~((BOARD_GIC_VERSION == 2) ? PFR0_GIC : 0U);

	return (real & (PFR0_EL0 | PFR0_FP | PFR0_ADVSIMD | PFR0_GIC | PFR0_DIT | PFR0_CSV3)) |
	       PFR0_EL1_AARCH64_ONLY | (((real & PFR0_CSV2) != 0U) ? PFR0_CSV2_WITHOUT_SCXTNUM : 0U);
}

/* What AArch32 code at EL0 may execute. None of it has state of its own. */
static uint64_t guest_aarch32_id_register(unsigned number)
{
	switch (number) {
	case ID_NUMBER(2U, 0U):
		return READ_REGISTER(id_isar0_el1);
	case ID_NUMBER(2U, 5U):
		return READ_REGISTER(id_isar5_el1);
	case ID_NUMBER(3U, 0U):
		return READ_REGISTER(mvfr0_el1);
	case ID_NUMBER(3U, 1U):
		return READ_REGISTER(mvfr1_el1);
	case ID_NUMBER(3U, 2U):
		return READ_REGISTER(mvfr2_el1);
	default:
		return 0;
	}
}

/* A register or field that is not named here reads as 0, so a feature newer than this file is hidden. */
uint64_t features_guest_id_register(unsigned crm, unsigned op2)
{
	switch (ID_NUMBER(crm, op2)) {
	case ID_NUMBER(4U, 0U):
		return guest_pfr0();
	case ID_NUMBER(4U, 1U):
		return READ_REGISTER(id_aa64pfr1_el1) & (PFR1_BT | PFR1_SSBS);
	case ID_NUMBER(5U, 0U):
		return DFR0_SMALLEST_DEBUG;
	case ID_NUMBER(6U, 0U):
		return READ_REGISTER(id_aa64isar0_el1) & ~(ISAR0_TME | (BOARD_HAS_RNDR ? 0U : ISAR0_RNDR));
	case ID_NUMBER(6U, 1U):
		return READ_REGISTER(id_aa64isar1_el1) &
		       ~(ISAR1_POINTER_AUTHENTICATION | ISAR1_XS | ISAR1_LS64);
	case ID_NUMBER(7U, 0U):
		return READ_REGISTER(id_aa64mmfr0_el1) & MMFR0_UP_TO_TGRAN4;
	case ID_NUMBER(7U, 1U):
		return READ_REGISTER(id_aa64mmfr1_el1) & (MMFR1_HAFDBS | MMFR1_HPDS | MMFR1_PAN);
	case ID_NUMBER(7U, 2U):
		return READ_REGISTER(ID_AA64MMFR2_EL1) &
		       (MMFR2_CNP | MMFR2_UAO | MMFR2_CCIDX | MMFR2_AT | MMFR2_E0PD);
	default:
		return guest_aarch32_id_register(ID_NUMBER(crm, op2));
	}
}
