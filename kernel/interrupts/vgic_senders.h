/*
 * On a GICv2, an SGI is pending once for each vCPU that sent it, and is acknowledged with that vCPU's number.
 * Its virq is pending in the sets for as long as it has a sender there. A GICv3 has none of this.
 */
#ifndef INTERRUPTS_VGIC_SENDERS_H
#define INTERRUPTS_VGIC_SENDERS_H

#include "arch/registers.h"
#include "interrupts/state.h"
#include <base.h>
#include <board.h>
#include <gic.h>

#if BOARD_GIC_VERSION == 2

static inline void vgic_set_senders(struct vgic *vgic, unsigned sgi, uint8_t senders)
{
	vgic->senders.pending[sgi] = senders;
	vgic->first.states[VGIC_PENDING] &= ~BIT(sgi);
	vgic->first.states[VGIC_PENDING] |= (senders != 0U) ? BIT(sgi) : 0U;
}

/* For a virq on its way to a list register. Returns what to add to the entry. */
static inline uint64_t vgic_list_sender(struct vgic *vgic, unsigned virq, enum vgic_state state)
{
	if (virq >= GIC_SGI_COUNT) {
		return 0;
	}
	if (state == VGIC_ACTIVE) {
		return GIC_LIST_SENDER(vgic->senders.active[virq]);
	}

	uint8_t senders = vgic->senders.pending[virq];

	vgic_set_senders(vgic, virq, senders & (senders - 1U));
	return GIC_LIST_SENDER(lowest_member(senders));
}

static inline void vgic_take_back_sender(struct vgic *vgic, uint64_t entry)
{
	unsigned sgi = GIC_LIST_INTID(entry);
	unsigned sender = GIC_LIST_SENDER_OF(entry);

	if (sgi >= GIC_SGI_COUNT) {
		return;
	}
	if ((entry & GIC_LIST_ACTIVE) != 0U) {
		vgic->senders.active[sgi] = (uint8_t)sender;
	}
	if ((entry & GIC_LIST_PENDING) != 0U) {
		vgic_set_senders(vgic, sgi,
				 vgic->senders.pending[sgi] |
					 (BIT(sender) & ~vgic->senders.withdrawn.of[sgi]));
	}
}

static inline void vgic_drop_withdrawn_senders(struct vgic *vgic)
{
	vgic->senders.withdrawn = (struct vgic_withdrawn_senders){0};
}

static inline void vgic_reset_senders(struct vgic *vgic)
{
	vgic->senders = (struct vgic_senders){0};
}

#else

#define vgic_reset_senders(vgic) ((void)0)
#define vgic_list_sender(vgic, virq, state) 0U
#define vgic_take_back_sender(vgic, entry) ((void)0)
#define vgic_drop_withdrawn_senders(vgic) ((void)0)

#endif

#endif
