/* gic.h on a GICv3. The kernel splits priority drop from deactivation, so that a guest can do the latter. */
#include "arch/registers.h"
#include "drivers/gic_common.h"
#include <config_layout.h>
#include <machine.h>

#define ICC_SRE_SYSTEM_REGISTERS 7 /* SRE, DFB and DIB. Enable is clear, so EL1 cannot change its own. */
#define ICC_CTLR_EOIMODE BIT(1)
#define ICH_HCR_TDIR BIT(14)
#define ICH_VTR_LISTS(vtr) (FIELD(vtr, 0, 5) + 1U)
#define ALL_IN_GROUP1 UINT32_MAX
#define NO_ANSWER "the GIC does not answer"

/* Each core's redistributor's second frame, which has the SGIs and PPIs. */
static uintptr_t private_frames[CONFIG_MAX_CORES];
/* What ICC_SGI1R_EL1 takes to kick each core. A step may kick them all, and has no time to work these out. */
static uint64_t kicks[CONFIG_MAX_CORES];

/* Returns false if the bit is still set after a second. */
OUT_OF_LINE static bool await_clear(uintptr_t address, uint32_t bit)
{
	uint64_t deadline = machine_counter() + machine_counter_frequency();
	bool in_time = true;

	while ((read32(address) & bit) != 0U) {
		if (!in_time) {
			return false;
		}
		in_time = machine_counter() < deadline;
	}
	return true;
}

static bool control_distributor(uint32_t control)
{
	write32(BOARD_GICD_ADDRESS + GICD_CTLR, control);
	return await_clear(BOARD_GICD_ADDRESS + GICD_CTLR, GICD_CTLR_RWP);
}

/* The kernel's tables end at INTID 1023, so none of GICv3.1's extended ranges may be left enabled. */
static void mask_extended(uintptr_t first_word, uint64_t words)
{
	for (unsigned word = 0; word < words; word++) {
		write32(first_word + (sizeof(uint32_t) * word), UINT32_MAX);
	}
}

static uint64_t kick_for(uint64_t affinity)
{
	return (FIELD(affinity, 32, 8) << SGIR_AFF3_SHIFT) | (FIELD(affinity, 16, 8) << SGIR_AFF2_SHIFT) |
	       (FIELD(affinity, 8, 8) << SGIR_AFF1_SHIFT) | (FIELD(affinity, 4, 4) << SGIR_RS_SHIFT) |
	       BIT(FIELD(affinity, 0, 4)) | ((uint64_t)GIC_KICK << SGIR_INTID_SHIFT);
}

const char *gic_init(void)
{
	uint32_t type = read32(BOARD_GICD_ADDRESS + GICD_TYPER);

	for (unsigned core = 0; core < CONFIG_MAX_CORES; core++) {
		kicks[core] = kick_for(machine_affinity(core));
	}
	if (!control_distributor(read32(BOARD_GICD_ADDRESS + GICD_CTLR) & GICD_CTLR_ARE) ||
	    !control_distributor(GICD_CTLR_ARE)) {
		return NO_ANSWER;
	}
	reset_shared_interrupts(ALL_IN_GROUP1);
	if ((type & GICD_TYPER_ESPI) != 0U) {
		mask_extended(BOARD_GICD_ADDRESS + GICD_ICENABLER_EXTENDED, GICD_TYPER_ESPI_RANGE(type) + 1U);
	}
	if (!await_clear(BOARD_GICD_ADDRESS + GICD_CTLR, GICD_CTLR_RWP) ||
	    !control_distributor(GICD_CTLR_ARE | GICD_CTLR_ENABLE_GRP1)) {
		return NO_ANSWER;
	}
	return NULL;
}

/* Returns 0 if no region holds both of its frames. One of a GICv4 has two more frames. */
static uintptr_t find_redistributor(uint64_t affinity)
{
	static const uint64_t regions[][2] = {BOARD_GICR_REGIONS}; /* each one's address and size */
	uint64_t packed = (FIELD(affinity, 32, 8) << 24) | FIELD(affinity, 0, 24);

	for (unsigned region = 0; region < LENGTH(regions); region++) {
		uint64_t last = regions[region][1] - (UINT64_C(2) * GIC_FRAME_SIZE);
		uint64_t type = 0;

		for (uint64_t offset = 0; (offset <= last) && ((type & GICR_TYPER_LAST) == 0U);
		     offset += (BOARD_GICR_STRIDE != 0) ? BOARD_GICR_STRIDE
							: ((uint64_t)GIC_FRAME_SIZE *
							   (((type & GICR_TYPER_VLPIS) != 0U) ? 4U : 2U))) {
			type = read64(regions[region][0] + offset + GICR_TYPER);
			if ((type >> GICR_TYPER_AFFINITY_SHIFT) == packed) {
				return regions[region][0] + offset;
			}
		}
	}
	return 0;
}

OUT_OF_LINE static const char *init_redistributor(uintptr_t base)
{
	uintptr_t frame = base + GIC_FRAME_SIZE;

	write32(base + GICR_WAKER, read32(base + GICR_WAKER) & ~GICR_WAKER_PROCESSOR_SLEEP);
	if (!await_clear(base + GICR_WAKER, GICR_WAKER_CHILDREN_ASLEEP)) {
		return NO_ANSWER;
	}
	reset_32_interrupts(frame, ALL_IN_GROUP1);
	mask_extended(frame + GIC_ICENABLER + sizeof(uint32_t), GICR_TYPER_PPINUM(read64(base + GICR_TYPER)));
	write32(base + GICR_CTLR, read32(base + GICR_CTLR) & ~GICR_CTLR_ENABLE_LPIS);
	if (!await_clear(base + GICR_CTLR, GICR_CTLR_RWP)) {
		return NO_ANSWER;
	}
	/* Their INTIDs lie past the kernel's tables, and their own tables in RAM that we give away. */
	if ((read32(base + GICR_CTLR) & GICR_CTLR_ENABLE_LPIS) != 0U) {
		return "the boot loader has enabled LPIs, and this GIC cannot disable them";
	}
	enable_private_interrupts(frame);
	return NULL;
}

#define CLEAR_SPARE_LIST(index)                                 \
	do {                                                    \
		if (count > index##U) {                         \
			WRITE_REGISTER(ich_lr##index##_el2, 0); \
		}                                               \
	} while (false)

/* They reset to unknown values, and the kernel never looks at them again. */
/* NOLINTNEXTLINE(readability-function-cognitive-complexity): a register's name cannot be computed */
static void clear_spare_lists(uint64_t count)
{
	CLEAR_SPARE_LIST(4);
	CLEAR_SPARE_LIST(5);
	CLEAR_SPARE_LIST(6);
	CLEAR_SPARE_LIST(7);
	CLEAR_SPARE_LIST(8);
	CLEAR_SPARE_LIST(9);
	CLEAR_SPARE_LIST(10);
	CLEAR_SPARE_LIST(11);
	CLEAR_SPARE_LIST(12);
	CLEAR_SPARE_LIST(13);
	CLEAR_SPARE_LIST(14);
	CLEAR_SPARE_LIST(15);
}

const char *gic_init_core(unsigned core)
{
	uintptr_t redistributor = find_redistributor(machine_affinity(core));

	WRITE_REGISTER(icc_sre_el2, ICC_SRE_SYSTEM_REGISTERS);
	BARRIER("isb");

	uint64_t vtr = READ_REGISTER(ich_vtr_el2);

	if ((redistributor == 0U) || (ICH_VTR_LISTS(vtr) < GIC_LISTS) ||
	    (VTR_PREBITS(vtr) != GIC_PRIORITY_BITS)) {
		return GIC_TOO_POOR;
	}
	private_frames[core] = redistributor + GIC_FRAME_SIZE;

	const char *problem = init_redistributor(redistributor);

	if (problem != NULL) {
		return problem;
	}
	WRITE_REGISTER(icc_sre_el1, ICC_SRE_SYSTEM_REGISTERS);
	WRITE_REGISTER(ich_hcr_el2, 0);
	clear_spare_lists(ICH_VTR_LISTS(vtr));
	WRITE_REGISTER(icc_ap1r0_el1, 0);
	WRITE_REGISTER(icc_ctlr_el1, ICC_CTLR_EOIMODE);
	WRITE_REGISTER(icc_pmr_el1, PRIORITY_ANY);
	WRITE_REGISTER(icc_igrpen1_el1, 1);
	BARRIER("isb");
	return NULL;
}

/* The firmware puts the redistributor to sleep. If the GIC does not answer, the core stops all the same. */
void gic_stop_core(unsigned core)
{
	uintptr_t frame = private_frames[core];

	if (frame == 0U) {
		return;
	}
	WRITE_REGISTER(ich_hcr_el2, 0);
	WRITE_REGISTER(icc_igrpen1_el1, 0);
	BARRIER("isb; dsb sy");
	gic_mask_all_of(core);
	reset_32_interrupts(frame, ALL_IN_GROUP1);
	(void)await_clear(BOARD_GICD_ADDRESS + GICD_CTLR, GICD_CTLR_RWP);
	(void)await_clear(frame - GIC_FRAME_SIZE + GICR_CTLR, GICR_CTLR_RWP);
}

struct gic_frame gic_frame_of(unsigned core)
{
	return (struct gic_frame){private_frames[core]};
}

unsigned gic_acknowledge(void)
{
	return (unsigned)READ_REGISTER(icc_iar1_el1);
}

void gic_drop_priority(unsigned acknowledged)
{
	BARRIER("dsb sy"); /* or a write to the distributor could overtake the acknowledgement */
	WRITE_REGISTER(icc_eoir1_el1, acknowledged);
	BARRIER("isb");
}

void gic_deactivate(unsigned acknowledged)
{
	WRITE_REGISTER(icc_dir_el1, acknowledged);
}

bool gic_is_pending(struct gic_frame frame, unsigned intid)
{
	return is_member(read32(frame.address + GIC_ISPENDR), intid);
}

void gic_route(unsigned intid, unsigned core)
{
	write64(BOARD_GICD_ADDRESS + GICD_IROUTER + (sizeof(uint64_t) * intid), machine_affinity(core));
}

bool gic_is_routed_to(unsigned intid, unsigned core)
{
	BARRIER("dsb sy"); /* after all that the caller has stored */
	return read64(BOARD_GICD_ADDRESS + GICD_IROUTER + (sizeof(uint64_t) * intid)) ==
	       machine_affinity(core);
}

void gic_kick_if(unsigned core, bool wanted)
{
	uint64_t unwanted = SGIR_TARGETS((uint64_t)wanted - 1U);

	BARRIER("dsb ishst"); /* the request must be there before the interrupt */
	WRITE_REGISTER(icc_sgi1r_el1, kicks[core] & ~unwanted);
	BARRIER("isb");
}

void gic_clear_kick(struct gic_frame frame)
{
	write32(frame.address + GIC_ICPENDR, BIT(GIC_KICK));
	/* The write is posted, and if late would clear a kick for a request that we have yet to read. */
	(void)read32(frame.address + GIC_ISPENDR);
}

unsigned gic_wait_for_kernel_interrupt(void)
{
	uint64_t control = READ_REGISTER(ich_hcr_el2);

	WRITE_REGISTER(ich_hcr_el2, 0); /* a virtual interrupt may end a WFI too */
	WRITE_REGISTER(icc_pmr_el1, PRIORITY_GUEST);
	BARRIER("isb");
	machine_wait_for_interrupt();

	unsigned intid = gic_acknowledge();

	WRITE_REGISTER(icc_pmr_el1, PRIORITY_ANY);
	WRITE_REGISTER(ich_hcr_el2, control);
	return intid;
}

/* Hides where it points. Otherwise the compiler works out that address once for each two pairs. */
#define KEEP_IN_A_REGISTER(pointer) __asm__("" : "+r"(pointer))

void gic_save_context(struct gic_frame frame, struct gic_context *context)
{
	/* All the reads first, so that the stores go in pairs. */
	const struct gic_context saved = {
		.list = {READ_REGISTER(ich_lr0_el2), READ_REGISTER(ich_lr1_el2), READ_REGISTER(ich_lr2_el2),
			 READ_REGISTER(ich_lr3_el2)},
		.control = READ_REGISTER(ich_hcr_el2),
		.guest_control = READ_REGISTER(ich_vmcr_el2),
		.active_priorities = {READ_REGISTER(ich_ap0r0_el2), READ_REGISTER(ich_ap1r0_el2)},
		.active_timers = read32(frame.address + GIC_ISACTIVER),
	};
	struct gic_context *place = context;

	KEEP_IN_A_REGISTER(place);
	*place = saved;
}

void gic_load_context(struct gic_frame frame, const struct gic_context *context)
{
	const struct gic_context *place = context;

	KEEP_IN_A_REGISTER(place);

	const struct gic_context saved = *place; /* so that the loads go in pairs */

	WRITE_REGISTER(ich_hcr_el2, 0); /* while the list registers hold some of each guest's */
	write32(frame.address + GIC_ICACTIVER, GUEST_TIMERS);
	write32(frame.address + GIC_ISACTIVER, saved.active_timers & GUEST_TIMERS);
	WRITE_REGISTER(ich_lr0_el2, saved.list[0]);
	WRITE_REGISTER(ich_lr1_el2, saved.list[1]);
	WRITE_REGISTER(ich_lr2_el2, saved.list[2]);
	WRITE_REGISTER(ich_lr3_el2, saved.list[3]);
	WRITE_REGISTER(ich_vmcr_el2, saved.guest_control);
	WRITE_REGISTER(ich_ap0r0_el2, saved.active_priorities[0]);
	WRITE_REGISTER(ich_ap1r0_el2, saved.active_priorities[1]);
	WRITE_REGISTER(ich_hcr_el2, saved.control | HYPERVISOR_EN);
	(void)read32(frame.address + GIC_ISACTIVER); /* a barrier does not wait for a posted write */
	BARRIER("dsb sy");
}

uint64_t gic_used_lists(void)
{
	BARRIER("isb"); /* our own writes to the list registers must show */
	return ~READ_REGISTER(ich_elrsr_el2) & LOW_BITS(GIC_LISTS);
}

uint64_t gic_read_list(unsigned index)
{
	switch (index) {
	case 0:
		return READ_REGISTER(ich_lr0_el2);
	case 1:
		return READ_REGISTER(ich_lr1_el2);
	case 2:
		return READ_REGISTER(ich_lr2_el2);
	default:
		return READ_REGISTER(ich_lr3_el2);
	}
}

void gic_write_list(unsigned index, uint64_t entry)
{
	switch (index) {
	case 0:
		WRITE_REGISTER(ich_lr0_el2, entry);
		break;
	case 1:
		WRITE_REGISTER(ich_lr1_el2, entry);
		break;
	case 2:
		WRITE_REGISTER(ich_lr2_el2, entry);
		break;
	default:
		WRITE_REGISTER(ich_lr3_el2, entry);
		break;
	}
}

void gic_watch(bool pending_left_out, bool active_left_out)
{
	WRITE_REGISTER(ich_hcr_el2, HYPERVISOR_EN | (pending_left_out ? HYPERVISOR_NPIE : 0U) |
					    (active_left_out ? HYPERVISOR_LRENPIE | ICH_HCR_TDIR : 0U));
}

unsigned gic_unlisted_ends(void)
{
	return HYPERVISOR_EOICOUNT(READ_REGISTER(ich_hcr_el2));
}
