/* The distributor of a virtual GICv2, with one security state. Its CPU interface is the hardware's own. */
#include "arch/registers.h"
#include "interrupts/interrupts.h"
#include "interrupts/vgic.h"
#include "interrupts/vgic_arrays.h"
#include "interrupts/vgic_senders.h"
#include "object/partition.h"
#include "vcpus/vcpus.h"
#include <gic.h>
#include <gic_registers.h>
#include <wcet.h>

#define WORD sizeof(uint32_t)

/* The registers of SGIs and PPIs are banked: each vCPU sees its own. */
static bool is_banked(uint64_t offset)
{
	if (offset < GIC_IPRIORITYR) {
		return (offset % GIC_BIT_ARRAY_SIZE) < (GIC_FIRST_SPI / 8U);
	}
	return ((offset - GIC_IPRIORITYR) < GIC_FIRST_SPI) || ((offset - GIC_ICFGR) < (GIC_FIRST_SPI / 4U));
}

static struct vgic_frame frame_at(const struct vcpu *caller, uint64_t offset)
{
	return (struct vgic_frame){.owner = is_banked(offset) ? vcpu_sibling(caller, vcpu_number(caller))
							      : NULL};
}

static bool is_targets(uint64_t offset)
{
	return (offset >= GICD_ITARGETSR) && (offset < GIC_ICFGR);
}

static bool is_senders(uint64_t offset)
{
	return (offset >= GICD_CPENDSGIR) && (offset < (GICD_SPENDSGIR + GIC_SGI_COUNT));
}

/* These have a byte for each interrupt, with a bit for each vCPU. */
static bool is_vcpu_sets(uint64_t offset, unsigned size)
{
	return (is_targets(offset) || is_senders(offset)) && (size <= WORD) && ((offset % size) == 0U);
}

static uint8_t targets_of(struct vcpu *caller, uint64_t intid)
{
	return (intid < GIC_FIRST_SPI) ? (uint8_t)BIT(vcpu_number(caller)) : vgic_read_route(caller, intid);
}

static uint8_t senders_of(const struct vcpu *caller, unsigned sgi)
{
	uint8_t senders = caller->vgic.senders.pending[sgi];

	for (uint64_t used = gic_used_lists(); used != 0U; used &= used - 1U) {
		uint64_t entry = gic_read_list(lowest_member(used));

		if ((GIC_LIST_INTID(entry) == sgi) && ((entry & GIC_LIST_PENDING) != 0U)) {
			senders |= BIT(GIC_LIST_SENDER_OF(entry));
		}
	}
	return senders;
}

OUT_OF_LINE static uint32_t read_line_settings(struct vcpu *caller, uint64_t offset, unsigned size)
{
	uint32_t value = 0;

	if (!is_vcpu_sets(offset, size)) {
		return vgic_read_array(caller, frame_at(caller, offset), offset, size);
	}
	WCET_LOOP(byte_read, WORD);
	for (uint64_t byte = offset + size; byte-- > offset;) {
		WCET_TURN(byte_read);
		value = (value << 8) | (is_targets(offset) ? targets_of(caller, byte - GICD_ITARGETSR)
							   : senders_of(caller, byte % GIC_SGI_COUNT));
	}
	return value;
}

uint64_t vgic_read_distributor(struct vcpu *caller, uint64_t offset, unsigned size)
{
	if (size != WORD) {
		return read_line_settings(caller, offset, size);
	}
	switch (offset) {
	case GICD_CTLR:
		return caller->partition->distributor.enabled_groups;
	case GICD_TYPER:
		return GICD_TYPER_ITLINESNUMBER | GICD_TYPER_CPUNUMBER(vcpu_count_of(caller->partition));
	case GICD_V2_PIDR2:
		return GIC_PIDR2_GICV2;
	default:
		return read_line_settings(caller, offset, size);
	}
}

/* A virq goes to the first of its targets. */
static void set_targets(struct vcpu *caller, uint64_t intid, uint8_t targets)
{
	if (intid >= GIC_FIRST_SPI) {
		vgic_write_route(caller, intid, targets, (targets != 0U) ? lowest_member(targets) : 0U);
	}
}

static void change_senders(struct vgic *vgic, uint64_t offset, uint8_t senders)
{
	unsigned sgi = offset % GIC_SGI_COUNT;

	if (offset >= GICD_SPENDSGIR) {
		vgic_set_senders(vgic, sgi, vgic->senders.pending[sgi] | senders);
	} else {
		vgic_set_senders(vgic, sgi, vgic->senders.pending[sgi] & ~senders);
		vgic->senders.withdrawn.of[sgi] |= senders;
	}
}

static void write_vcpu_sets(struct vcpu *caller, uint64_t offset, unsigned size, uint32_t value)
{
	WCET_LOOP(byte_written, WORD);
	for (uint64_t byte = offset; byte < (offset + size); byte++, value >>= 8) {
		uint8_t vcpus = value & LOW_BITS(vcpu_count_of(caller->partition));

		WCET_TURN(byte_written);
		if (is_targets(offset)) {
			set_targets(caller, byte - GICD_ITARGETSR, vcpus);
		} else {
			change_senders(&caller->vgic, byte, vcpus);
		}
	}
	if (is_targets(offset)) {
		vgic_notify_all(caller);
	} else {
		vgic_expect_update(caller);
	}
}

static uint64_t sgi_targets(const struct vcpu *caller, uint32_t sgir)
{
	switch (GICD_SGIR_FILTER(sgir)) {
	case GICD_SGIR_TO_LIST:
		return FIELD(sgir, GICD_SGIR_TARGETS_SHIFT, 8);
	case GICD_SGIR_TO_OTHERS:
		return ~BIT(vcpu_number(caller));
	case GICD_SGIR_TO_SELF:
		return BIT(vcpu_number(caller));
	default:
		return 0;
	}
}

static void send(struct vcpu *caller, uint32_t sgir)
{
	uint64_t targets = sgi_targets(caller, sgir) & LOW_BITS(vcpu_count_of(caller->partition));
	unsigned sgi = sgir % GIC_SGI_COUNT;

	if ((targets == BIT(vcpu_number(caller))) &&
	    vgic_try_deliver(caller, sgi, GIC_LIST_SENDER(vcpu_number(caller)))) {
		return;
	}
	WCET_LOOP_BY(sgi_sent, vcpus, 0);
	for (; targets != 0U; targets &= targets - 1U) {
		struct vcpu *target = vcpu_sibling(caller, lowest_member(targets));

		WCET_TURN(sgi_sent);
		vgic_set_senders(&target->vgic, sgi,
				 target->vgic.senders.pending[sgi] | BIT(vcpu_number(caller)));
		vgic_notify(caller, target);
	}
}

void vgic_write_distributor(struct vcpu *caller, uint64_t offset, unsigned size, uint64_t value)
{
	/* These two name no sender, so they leave SGIs alone. */
	if ((offset == GIC_ISPENDR) || (offset == GIC_ICPENDR)) {
		value &= ~VGIC_SGI_VIRQS;
	}

	if ((size == WORD) && (offset == GICD_SGIR)) {
		send(caller, (uint32_t)value);
	} else if ((size == WORD) && (offset == GICD_CTLR)) {
		vgic_enable_groups(caller, value);
	} else if (is_vcpu_sets(offset, size)) {
		write_vcpu_sets(caller, offset, size, (uint32_t)value);
	} else {
		vgic_write_array(caller, frame_at(caller, offset), offset, size, (uint32_t)value);
	}
}
