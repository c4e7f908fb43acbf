/* What the drivers of both GIC versions do alike. A frame holds the registers of a core's SGIs and PPIs. */
#ifndef DRIVERS_GIC_COMMON_H
#define DRIVERS_GIC_COMMON_H

#include "drivers/mmio.h"
#include <board.h>
#include <gic.h>
#include <gic_registers.h>

/* GICH_HCR and ICH_HCR_EL2, and GICH_VTR and ICH_VTR_EL2, agree in these. */
#define HYPERVISOR_EN BIT(0)
#define HYPERVISOR_LRENPIE BIT(2)
#define HYPERVISOR_NPIE BIT(3)
#define HYPERVISOR_EOICOUNT(hcr) FIELD(hcr, 27, 5)
#define VTR_PREBITS(vtr) (FIELD(vtr, 26, 3) + 1U)

#define PRIORITY_KERNEL 0x40
#define PRIORITY_KICK 0x50 /* after the timer, so that a switch never waits for one */
/* Also the mask that lets only the kernel's through, whether or not the GIC halves Non-secure values. */
#define PRIORITY_GUEST 0xc0
#define PRIORITY_WAKING 0x60 /* it ends a wait for the kernel's own, and never comes before them */
#define PRIORITY_ANY 0xff

#define GIC_TOO_POOR "the GIC lacks a redistributor, four list registers or five priority bits"

#define GUEST_TIMERS (BIT(BOARD_INTID_VIRTUAL_TIMER) | BIT(BOARD_INTID_PHYSICAL_TIMER))

/* In the driver of each version. */
void gic_route(unsigned intid, unsigned core);

/* In gic_devices.c. It does not wait. */
void gic_mask_all_of(unsigned core);

static inline unsigned last_shared_word(void)
{
	return read32(BOARD_GICD_ADDRESS + GICD_TYPER) & GICD_TYPER_ITLINESNUMBER;
}

static inline void reset_32_interrupts(uintptr_t word, uint32_t groups)
{
	write32(word + GIC_ICENABLER, UINT32_MAX);
	write32(word + GIC_ICPENDR, UINT32_MAX);
	write32(word + GIC_ICACTIVER, UINT32_MAX);
	write32(word + GIC_IGROUPR, groups);
}

static inline void reset_shared_interrupts(uint32_t groups)
{
	unsigned last_word = last_shared_word();

	for (unsigned word = 1; word <= last_word; word++) {
		reset_32_interrupts(BOARD_GICD_ADDRESS + (sizeof(uint32_t) * word), groups);
	}
}

static inline void enable_private(uintptr_t frame, unsigned intid, uint8_t priority)
{
	write8(frame + GIC_IPRIORITYR + intid, priority);
	write32(frame + GIC_ISENABLER, BIT(intid));
}

static inline void enable_private_interrupts(uintptr_t frame)
{
	write32(frame + GIC_ICFGR + sizeof(uint32_t), 0); /* every PPI is level-sensitive */
	enable_private(frame, GIC_KICK, PRIORITY_KICK);
	enable_private(frame, BOARD_INTID_HYPERVISOR_TIMER, PRIORITY_KERNEL);
	enable_private(frame, BOARD_INTID_MAINTENANCE, PRIORITY_GUEST);
	enable_private(frame, BOARD_INTID_VIRTUAL_TIMER, PRIORITY_GUEST);
	enable_private(frame, BOARD_INTID_PHYSICAL_TIMER, PRIORITY_GUEST);
}

#endif
