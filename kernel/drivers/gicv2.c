/*
 * gic.h on a GICv2. The kernel splits priority drop from deactivation, so that a guest can do the latter.
 *
 * It uses Group 0. Where the GIC has two security states, the firmware has given us Group 1, and the same
 * control bits then stand for that. Each core finds its own SGIs, PPIs and interfaces at the same addresses.
 */
#include "arch/registers.h"
#include "drivers/gic_common.h"
#include <machine.h>

#define GICD(offset) ((uintptr_t)BOARD_GICD_ADDRESS + (offset))
#define GICC(offset) ((uintptr_t)BOARD_GICC_ADDRESS + (offset))
#define GICH(offset) ((uintptr_t)BOARD_GICH_ADDRESS + (offset))
#define WORD sizeof(uint32_t)

#define GICC_DIR BOARD_GIC_PAGE_STRIDE
#define GICC_CTLR_ENABLE BIT(0)
#define GICC_CTLR_BYPASS (LOW_BITS(4) << 5)
#define GICC_CTLR_EOIMODE BIT(9)
#define GICC_APR_COUNT 4U
#define GICH_VTR_LISTS(vtr) (FIELD(vtr, 0, 6) + 1U)
#define ALL_IN_GROUP0 0

/* The bit that stands for each core in a list of targets. It need not follow the core's affinity. */
static uint8_t target_bits[CONFIG_MAX_CORES];

const char *gic_init(void)
{
	write32(GICD(GICD_CTLR), 0);
	reset_shared_interrupts(ALL_IN_GROUP0);
	write32(GICD(GICD_CTLR), GICD_CTLR_ENABLE_GRP0);
	return NULL;
}

static void reset_private_interrupts(void)
{
	reset_32_interrupts(GICD(0U), ALL_IN_GROUP0);
	for (unsigned offset = 0; offset < GIC_SGI_COUNT; offset += WORD) {
		write32(GICD(GICD_CPENDSGIR + offset), UINT32_MAX);
	}
}

const char *gic_init_core(unsigned core)
{
	uint32_t vtr = read32(GICH(GICH_VTR));

	if ((GICH_VTR_LISTS(vtr) < GIC_LISTS) || (VTR_PREBITS(vtr) != GIC_PRIORITY_BITS)) {
		return GIC_TOO_POOR;
	}
	target_bits[core] = (uint8_t)read32(GICD(GICD_ITARGETSR));
	reset_private_interrupts();
	enable_private_interrupts(GICD(0U));
	write32(GICH(GICH_HCR), 0);
	for (unsigned index = 0; index < GICH_VTR_LISTS(vtr); index++) {
		gic_write_list(index, 0);
	}
	for (unsigned index = 0; index < GICC_APR_COUNT; index++) {
		write32(GICC(GICC_APR + WORD * index), 0);
	}
	write32(GICC(GICC_PMR), PRIORITY_ANY);
	write32(GICC(GICC_CTLR),
		(read32(GICC(GICC_CTLR)) & GICC_CTLR_BYPASS) | GICC_CTLR_EOIMODE | GICC_CTLR_ENABLE);
	BARRIER("dsb sy");
	return NULL;
}

void gic_stop_core(unsigned core)
{
	write32(GICH(GICH_HCR), 0);
	write32(GICC(GICC_CTLR), read32(GICC(GICC_CTLR)) & ~GICC_CTLR_ENABLE);
	BARRIER("dsb sy");
	gic_mask_all_of(core);
	reset_private_interrupts();
	(void)gic_has_masked();
}

/* The distributor banks them. */
struct gic_frame gic_frame_of(unsigned core)
{
	(void)core;
	return (struct gic_frame){BOARD_GICD_ADDRESS};
}

unsigned gic_acknowledge(void)
{
	return read32(GICC(GICC_IAR));
}

void gic_drop_priority(unsigned acknowledged)
{
	write32(GICC(GICC_EOIR), acknowledged);
	BARRIER("dsb sy");
}

void gic_deactivate(unsigned acknowledged)
{
	write32(GICC(GICC_DIR), acknowledged);
}

bool gic_is_pending(struct gic_frame frame, unsigned intid)
{
	return is_member(read32(frame.address + GIC_ISPENDR + (intid / 32U * WORD)), intid % 32U);
}

void gic_route(unsigned intid, unsigned core)
{
	write8(GICD(GICD_ITARGETSR + intid), target_bits[core]);
}

/* With one core there are no targets, and both are 0. */
bool gic_is_routed_to(unsigned intid, unsigned core)
{
	BARRIER("dsb sy"); /* after all that the caller has stored */
	return FIELD(read32(GICD(GICD_ITARGETSR + intid / WORD * WORD)), intid % WORD * 8U, 8) ==
	       target_bits[core];
}

void gic_kick_if(unsigned core, bool wanted)
{
	BARRIER("dsb ishst"); /* the request must be there before the interrupt */
	write32(GICD(GICD_SGIR),
		(((uint32_t)wanted * target_bits[core]) << GICD_SGIR_TARGETS_SHIFT) | GIC_KICK);
}

void gic_clear_kick(struct gic_frame frame)
{
	write8(frame.address + GICD_CPENDSGIR + GIC_KICK, UINT8_MAX);
	/* The write is posted, and if late would clear a kick for a request that we have yet to read. */
	(void)read32(frame.address + GICD_CPENDSGIR);
}

unsigned gic_wait_for_kernel_interrupt(void)
{
	BARRIER("dsb sy");

	uint32_t control = read32(GICH(GICH_HCR));

	write32(GICH(GICH_HCR), 0); /* a virtual interrupt may end a WFI too */
	write32(GICC(GICC_PMR), PRIORITY_GUEST);
	BARRIER("dsb sy");
	machine_wait_for_interrupt();

	unsigned acknowledged = gic_acknowledge();

	write32(GICC(GICC_PMR), PRIORITY_ANY);
	write32(GICH(GICH_HCR), control);
	return acknowledged;
}

void gic_save_context(struct gic_frame frame, struct gic_context *context)
{
	/* The guest's last writes to its CPU interface must not land on the next guest's. */
	BARRIER("dsb sy");
#pragma GCC unroll 4
	for (unsigned index = 0; index < GIC_LISTS; index++) {
		context->list[index] = gic_read_list(index);
	}
	context->control = read32(GICH(GICH_HCR));
	context->guest_control = read32(GICH(GICH_VMCR));
	context->active_priorities[0] = read32(GICH(GICH_APR));
	context->active_timers = read32(frame.address + GIC_ISACTIVER) & GUEST_TIMERS;
}

void gic_load_context(struct gic_frame frame, const struct gic_context *context)
{
	BARRIER("dsb sy");          /* a vCPU that stops is not saved first */
	write32(GICH(GICH_HCR), 0); /* while the list registers hold some of each guest's */
	write32(frame.address + GIC_ICACTIVER, GUEST_TIMERS);
	write32(frame.address + GIC_ISACTIVER, context->active_timers);
#pragma GCC unroll 4
	for (unsigned index = 0; index < GIC_LISTS; index++) {
		gic_write_list(index, context->list[index]);
	}
	write32(GICH(GICH_VMCR), (uint32_t)context->guest_control);
	write32(GICH(GICH_APR), (uint32_t)context->active_priorities[0]);
	write32(GICH(GICH_HCR), (uint32_t)context->control | HYPERVISOR_EN);
	(void)read32(frame.address + GIC_ISACTIVER); /* a barrier does not wait for a posted write */
	BARRIER("dsb sy");
}

uint64_t gic_used_lists(void)
{
	BARRIER("dsb sy"); /* the guest's writes to its CPU interface must show */
	return ~read32(GICH(GICH_ELRSR)) & LOW_BITS(GIC_LISTS);
}

uint64_t gic_read_list(unsigned index)
{
	return read32(GICH(GICH_LR + WORD * index));
}

void gic_write_list(unsigned index, uint64_t entry)
{
	write32(GICH(GICH_LR + WORD * index), (uint32_t)entry);
}

/* GICV_DIR cannot be trapped, so a deactivation of what is in no list register is only counted. */
void gic_watch(bool pending_left_out, bool active_left_out)
{
	write32(GICH(GICH_HCR), HYPERVISOR_EN | (pending_left_out ? HYPERVISOR_NPIE : 0U) |
					(active_left_out ? HYPERVISOR_LRENPIE : 0U));
	BARRIER("dsb sy"); /* the list registers must be complete before the guest looks */
}

unsigned gic_unlisted_ends(void)
{
	BARRIER("dsb sy");
	return HYPERVISOR_EOICOUNT(read32(GICH(GICH_HCR)));
}
