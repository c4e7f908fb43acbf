#include "arch/registers.h"
#include "interrupts/interrupts.h"
#include "interrupts/vgic.h"
#include "interrupts/vgic_arrays.h"
#include "object/partition.h"
#include "vcpus/vcpus.h"
#include <gic_registers.h>
#include <speculation.h>
#include <wcet.h>

#define WORD sizeof(uint32_t)
#define INTID_BITS 10U

static const struct vgic_frame shared_frame = {.owner = NULL};

/* Whether an SPI's GICD_IROUTER starts at the offset. Only Aff0 can be written. */
static bool is_route(uint64_t offset, unsigned size)
{
	return (offset >= (GICD_IROUTER + (GIC_FIRST_SPI * sizeof(uint64_t)))) &&
	       ((offset % sizeof(uint64_t)) == 0U) && (size >= WORD);
}

static uint64_t routed_intid(uint64_t offset)
{
	return (offset - GICD_IROUTER) / sizeof(uint64_t);
}

OUT_OF_LINE static uint64_t read_line_settings(struct vcpu *caller, uint64_t offset, unsigned size)
{
	if (is_route(offset, size)) {
		return vgic_read_route(caller, routed_intid(offset));
	}
	return vgic_read_array(caller, shared_frame, offset, size);
}

uint64_t vgic_read_distributor(struct vcpu *caller, uint64_t offset, unsigned size)
{
	if (size != WORD) {
		return read_line_settings(caller, offset, size);
	}
	switch (offset) {
	case GICD_CTLR:
		return caller->partition->distributor.enabled_groups | GICD_CTLR_ARE | GICD_CTLR_DS;
	case GICD_TYPER:
		return GICD_TYPER_ITLINESNUMBER | GICD_TYPER_IDBITS(INTID_BITS) | GICD_TYPER_NO1N;
	case GIC_PIDR2:
		return GIC_PIDR2_GICV3;
	default:
		return read_line_settings(caller, offset, size);
	}
}

/* A virq that is routed to no vCPU of the partition's goes to the first. */
void vgic_write_distributor(struct vcpu *caller, uint64_t offset, unsigned size, uint64_t value)
{
	uint8_t affinity = (uint8_t)value;

	if ((size == WORD) && (offset == GICD_CTLR)) {
		vgic_enable_groups(caller, value);
	} else if (is_route(offset, size)) {
		vgic_write_route(caller, routed_intid(offset), affinity,
				 (affinity < vcpu_count_of(caller->partition)) ? affinity : 0U);
		vgic_notify_all(caller);
	} else {
		vgic_write_array(caller, shared_frame, offset, size, (uint32_t)value);
	}
}

static struct vgic_frame redistributor_at(const struct vcpu *caller, uint64_t offset)
{
	return (struct vgic_frame){.owner = vcpu_sibling(caller, CONFINED(offset / PART_GICR_STRIDE,
									  vcpu_count_of(caller->partition)))};
}

static uint64_t redistributor_type(const struct vcpu *owner)
{
	return ((uint64_t)vcpu_number(owner) << GICR_TYPER_AFFINITY_SHIFT) |
	       GICR_TYPER_PROCESSOR(vcpu_number(owner)) |
	       (((vcpu_number(owner) + 1U) == vcpu_count_of(owner->partition)) ? GICR_TYPER_LAST : 0U);
}

OUT_OF_LINE uint64_t vgic_v3_read_redistributor(struct vcpu *caller, uint64_t offset, unsigned size)
{
	struct vgic_frame frame = redistributor_at(caller, offset);

	offset %= PART_GICR_STRIDE;
	if (offset >= GIC_FRAME_SIZE) {
		return vgic_read_array(caller, frame, offset - GIC_FRAME_SIZE, size);
	}
	if ((size >= WORD) && (offset == GICR_TYPER)) {
		return redistributor_type(frame.owner);
	}
	if ((size == WORD) && (offset == (GICR_TYPER + WORD))) {
		return redistributor_type(frame.owner) >> GICR_TYPER_AFFINITY_SHIFT;
	}
	if ((size == WORD) && (offset == GICR_WAKER)) {
		return frame.owner->vgic.awake ? 0U
					       : (GICR_WAKER_PROCESSOR_SLEEP | GICR_WAKER_CHILDREN_ASLEEP);
	}
	return ((size == WORD) && (offset == GIC_PIDR2)) ? GIC_PIDR2_GICV3 : 0;
}

void vgic_v3_write_redistributor(struct vcpu *caller, uint64_t offset, unsigned size, uint64_t value)
{
	struct vgic_frame frame = redistributor_at(caller, offset);

	offset %= PART_GICR_STRIDE;
	if (offset >= GIC_FRAME_SIZE) {
		vgic_write_array(caller, frame, offset - GIC_FRAME_SIZE, size, (uint32_t)value);
	} else if ((size == WORD) && (offset == GICR_WAKER)) {
		frame.owner->vgic.awake = (value & GICR_WAKER_PROCESSOR_SLEEP) == 0U;
	}
}

static uint64_t sgi_targets(const struct vcpu *caller, uint64_t sgir)
{
	if ((sgir & SGIR_IRM) != 0U) {
		return ~BIT(vcpu_number(caller));
	}
	return ((sgir & SGIR_CLUSTER) == 0U) ? SGIR_TARGETS(sgir) : 0U;
}

static uint64_t sgi_of(uint64_t sgir)
{
	return FIELD(sgir, SGIR_INTID_SHIFT, 4);
}

OUT_OF_LINE static enum outcome post_sgi(struct vcpu *caller, uint64_t sgir, bool any_group)
{
	uint64_t targets = sgi_targets(caller, sgir) & LOW_BITS(vcpu_count_of(caller->partition));

	if (!partition_try_lock(caller)) {
		return REPEAT;
	}
	WCET_LOOP_BY(sgi_sent, vcpus, 0);
	for (; targets != 0U; targets &= targets - 1U) {
		struct vcpu *target = vcpu_sibling(caller, lowest_member(targets));

		WCET_TURN(sgi_sent);
		if (any_group || !is_member(target->vgic.first.settings[VGIC_GROUP1], sgi_of(sgir))) {
			target->vgic.first.states[VGIC_PENDING] |= BIT(sgi_of(sgir));
			vgic_notify(caller, target);
		}
	}
	partition_unlock(caller);
	return DONE;
}

enum outcome vgic_v3_send(struct vcpu *caller, uint64_t sgir, bool any_group)
{
	bool to_itself = (sgir & ~(LOW_BITS(4) << SGIR_INTID_SHIFT)) == BIT(vcpu_number(caller));

	if (any_group && to_itself && vgic_try_deliver(caller, sgi_of(sgir), 0)) {
		return DONE;
	}
	return post_sgi(caller, sgir, any_group);
}

enum outcome vgic_v3_deactivate(struct vcpu *caller, uint64_t intid)
{
	struct virqs virq = vgic_find(caller, FIELD(intid, 0, 24));

	if (!partition_try_lock(caller)) {
		return REPEAT;
	}
	vgic_clear_state(vgic_open_bank(caller, virq.bank), VGIC_ACTIVE, virq.set);
	vgic_notify(caller, caller);
	partition_unlock(caller);
	return DONE;
}
