/* An SMMUv2 (Arm IHI 0062), with stage 1 alone and with its interrupts off. Each context has a bank. */
#include "drivers/smmu_common.h"
#include <wcet.h>

#define CR0 REGISTER(0x00U)
#define ACR REGISTER(0x10U)
#define IDR0 REGISTER(0x20U)
#define IDR1 REGISTER(0x24U)
#define IDR2 REGISTER(0x28U)
#define GFSR REGISTER(0x48U)
#define TLBIALLNSNH REGISTER(0x68U)
#define TLBIALLH REGISTER(0x6cU)
#define TLBGSYNC REGISTER(0x70U)
#define TLBGSTATUS REGISTER(0x74U)
#define SMR(index) REGISTER(0x800U + (4U * (uintptr_t)(index)))
#define S2CR(index) REGISTER(0xc00U + (4U * (uintptr_t)(index)))
#define CBAR(bank) REGISTER(layout.page_size + (4U * (uintptr_t)(bank)))
#define CBA2R(bank) (CBAR(bank) + 0x800U)

/* In a context bank's page */
#define SCTLR 0x00U
#define ACTLR 0x04U
#define TCR2 0x10U
#define TTBR0 0x20U
#define TCR 0x30U
#define MAIR0 0x38U
#define MAIR1 0x3cU
#define FSR 0x58U
#define FAR 0x60U
#define FSYNR0 0x68U
#define TLBIASID 0x610U
#define TLBSYNC 0x7f0U
#define TLBSTATUS 0x7f4U

#define IDR0_NEEDED (BIT(27) | BIT(30)) /* stream matching, stage 1 */
#define IDR0_MATCHES(value) FIELD(value, 0, 8)
#define IDR1_BANKS(value) FIELD(value, 0, 8)
#define IDR1_STAGE_2_BANKS(value) FIELD(value, 16, 8)
#define IDR1_GLOBAL_PAGES(value) BIT(FIELD(value, 28, 3) + 1U)
#define IDR1_PAGE_SIZE(value) ((((value)&BIT(31)) != 0U) ? BIT(16) : BIT(12))
#define IDR2_IAS(value) FIELD(value, 0, 4)
#define IDR2_OAS(value) FIELD(value, 4, 4)
#define SIZE_40_BITS 2U
#define IDR2_4K_PAGES BIT(12)

#define CR0_CLIENTPD BIT(0)
#define CR0_GFRE BIT(1)
#define CR0_GCFGFRE BIT(4)
#define CR0_USFCFG BIT(10) /* a stream that matches nothing faults */
#define CR0_VMIDPNE BIT(11)
#define CR0_PTM BIT(12) /* a guest's broadcast invalidations must not reach it */
#define CR0_SMCFCFG BIT(21)
#define CR0_IN_FORCE (CR0_GFRE | CR0_GCFGFRE | CR0_USFCFG | CR0_VMIDPNE | CR0_PTM | CR0_SMCFCFG)
#define ACR_CACHE_LOCK BIT(26)
#define ACTLR_CPRE BIT(1)
#define TLB_BUSY BIT(0)

#define S2CR_TYPE(value) FIELD(value, 16, 2)
#define S2CR_TRANSLATE 0U
#define S2CR_FAULT BIT(17)
/* Stage 2 is bypassed, with attributes so weak that stage 1's prevail. */
#define CBAR_STAGE_1 (BIT(16) | LOW_BITS(4) << 12 | LOW_BITS(2) << 8)
#define CBA2R_VA64 BIT(0)

#define SCTLR_M BIT(0)
#define SCTLR_TRE BIT(1)
#define SCTLR_AFE BIT(2)
#define SCTLR_CFRE BIT(5)
#define SCTLR_HUPCF BIT(8) /* sound accesses go on while a fault is unread */
#define SCTLR_ASIDPNE BIT(12)
#define SCTLR_IN_FORCE (SCTLR_M | SCTLR_TRE | SCTLR_AFE | SCTLR_CFRE | SCTLR_HUPCF | SCTLR_ASIDPNE)
#define TCR_EPD0 BIT(7)
#define TTBR_ASID(value) FIELD(value, 48, 16)
#define FSR_FAULTS 0x1feU
#define FSYNR0_WNR BIT(4)

static struct {
	uintptr_t page_size;
	uintptr_t banks;     /* the address of the first one's page */
	unsigned first_bank; /* that can do stage 1 */
} layout;

static uintptr_t bank_at(unsigned number)
{
	return layout.banks + (number * layout.page_size);
}

static uintptr_t bank_of(unsigned context)
{
	return bank_at(layout.first_bank + context);
}

static const char *survey(void)
{
	uint32_t features = read32(IDR0);
	uint32_t sizes = read32(IDR1);
	uint32_t formats = read32(IDR2);

	layout.page_size = IDR1_PAGE_SIZE(sizes);
	layout.banks = REGISTER(IDR1_GLOBAL_PAGES(sizes) * layout.page_size);
	layout.first_bank = (unsigned)IDR1_STAGE_2_BANKS(sizes);
	if (((features & IDR0_NEEDED) != IDR0_NEEDED) || (IDR2_IAS(formats) < SIZE_40_BITS) ||
	    (IDR2_OAS(formats) < SIZE_40_BITS) || ((formats & IDR2_4K_PAGES) == 0U)) {
		return "the SMMU lacks stage 1 translation, or another feature";
	}
	if (bank_at((unsigned)IDR1_BANKS(sizes)) > REGISTER(BOARD_SMMU_SIZE)) {
		return "the SMMU's registers take more than the board file's size";
	}
	if ((layout.first_bank + smmu_context_count()) > IDR1_BANKS(sizes)) {
		return "the SMMU has too few context banks";
	}
	if (smmu_config()->matches.count > IDR0_MATCHES(features)) {
		return "the SMMU has too few stream match registers";
	}
	return NULL;
}

/*
 * If it was off it stays off for now, so the masters that are let through never miss an access. If it was on,
 * nothing passes meanwhile.
 */
static void undo_earlier_use(void)
{
	unsigned matches = (unsigned)IDR0_MATCHES(read32(IDR0));
	unsigned banks = (unsigned)IDR1_BANKS(read32(IDR1));

	write32(CR0, (read32(CR0) & CR0_CLIENTPD) | CR0_IN_FORCE);
	for (unsigned index = 0; index < matches; index++) {
		write32(S2CR(index), S2CR_FAULT);
		write32(SMR(index), 0);
	}
	for (unsigned number = 0; number < banks; number++) {
		write32(bank_at(number) + SCTLR, 0);
		write32(bank_at(number) + FSR, read32(bank_at(number) + FSR));
	}
	write32(GFSR, read32(GFSR));
	if (BOARD_SMMU_IS_MMU_500) {
		write32(ACR, read32(ACR) & ~ACR_CACHE_LOCK);
	}
}

static void set_walks(unsigned context, bool closed)
{
	write32(bank_of(context) + TCR, (uint32_t)smmu_context(context)->control | (closed ? TCR_EPD0 : 0U));
}

/* Its registers of 64 bits are reached in halves, as some chips take no wider access. */
static void load_context(unsigned index, bool closed)
{
	const struct config_context *context = smmu_context(index);
	uintptr_t bank = bank_of(index);

	write32(CBA2R(layout.first_bank + index), CBA2R_VA64);
	write32(CBAR(layout.first_bank + index), CBAR_STAGE_1);
	/* Errata 826419 and 841119 lie in its prefetcher. */
	if (BOARD_SMMU_IS_MMU_500) {
		write32(bank + ACTLR, read32(bank + ACTLR) & ~ACTLR_CPRE);
	}
	write32(bank + TCR2, (uint32_t)(context->control >> 32));
	set_walks(index, closed);
	write32(bank + TTBR0, (uint32_t)context->table);
	write32(bank + TTBR0 + 4U, (uint32_t)(context->table >> 32));
	write32(bank + MAIR0, context->memory_types);
	write32(bank + MAIR1, 0);
	write32(bank + SCTLR, SCTLR_IN_FORCE);
}

/* Bits that it does not have read as 0, and one stream would then stand for another. */
static bool load_matches(void)
{
	const struct config_stream_match *matches = config_records(smmu_config()->matches);

	for (unsigned index = 0; index < smmu_config()->matches.count; index++) {
		uint32_t target = matches[index].target;

		write32(SMR(index), matches[index].match);
		if (read32(SMR(index)) != matches[index].match) {
			return false;
		}
		write32(S2CR(index),
			target + ((S2CR_TYPE(target) == S2CR_TRANSLATE) ? layout.first_bank : 0U));
	}
	return true;
}

static bool empty_caches(void)
{
	write32(TLBIALLH, 0);
	write32(TLBIALLNSNH, 0);
	write32(TLBGSYNC, 0);
	return smmu_await(TLBGSTATUS, TLB_BUSY, 0);
}

const char *smmu_start(bool closed)
{
	const char *problem = survey();

	if (problem != NULL) {
		return problem;
	}
	undo_earlier_use();
	for (unsigned index = 0; index < smmu_context_count(); index++) {
		load_context(index, closed);
	}
	if (!empty_caches()) {
		return SMMU_IS_SILENT;
	}
	if (!load_matches()) {
		return "the SMMU's stream IDs have too few bits";
	}
	write32(CR0, CR0_IN_FORCE);
	/* It may have cached that a stream went nowhere, or passed. */
	if (!empty_caches()) {
		return SMMU_IS_SILENT;
	}
	BARRIER("dsb sy");
	if ((read32(CR0) & (CR0_CLIENTPD | CR0_USFCFG)) != CR0_USFCFG) {
		return "the firmware does not let the kernel control the SMMU";
	}
	return NULL;
}

/* A bank keeps its first fault until that is cleared, so there is nothing to mute. */
void smmu_change(uint32_t contexts, enum smmu_change change)
{
	for (uint32_t left = contexts; (left != 0U) && (change != SMMU_MUTE); left &= left - 1U) {
		unsigned index = lowest_member(left);
		uintptr_t bank = bank_of(index);

		WCET_TURN(context_reached);
		if (change != SMMU_CLOSE) {
			write32(bank + FSR, read32(bank + FSR));
		}
		if (change != SMMU_LISTEN) {
			BARRIER("dsb sy");
			set_walks(index, change == SMMU_CLOSE);
			write32(bank + TLBIASID, (uint32_t)TTBR_ASID(smmu_context(index)->table));
			write32(bank + TLBSYNC, 0);
			/* Another core may be the one that asks how that went. */
			BARRIER("dsb sy");
		}
	}
}

bool smmu_settle(uint32_t contexts)
{
	for (uint32_t left = contexts; left != 0U; left &= left - 1U) {
		WCET_TURN(context_reached);
		if ((read32(bank_of(lowest_member(left)) + TLBSTATUS) & TLB_BUSY) != 0U) {
			return false;
		}
	}
	BARRIER("dsb sy");
	return true;
}

unsigned smmu_take_events(struct smmu_event *events, unsigned most, uint32_t contexts)
{
	unsigned count = 0;

	for (uint32_t left = contexts; (left != 0U) && (count < most); left &= left - 1U) {
		uintptr_t bank = bank_of(lowest_member(left));

		WCET_TURN(context_reached);
		if ((read32(bank + FSR) & FSR_FAULTS) == 0U) {
			continue;
		}
		events[count].source = lowest_member(left);
		events[count].address = read32(bank + FAR);
		events[count].address |= (uint64_t)read32(bank + FAR + 4U) << 32;
		events[count].access =
			((read32(bank + FSYNR0) & FSYNR0_WNR) != 0U) ? PART_ACCESS_WRITE : PART_ACCESS_READ;
		count++;
	}
	return count;
}
