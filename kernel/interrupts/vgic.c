#include "interrupts/vgic.h"
#include "arch/registers.h"
#include "interrupts/interrupts.h"
#include "interrupts/vgic_senders.h"
#include "object/partition.h"
#include "routing/routing.h"
#include "vcpus/vcpus.h"
#include <board.h>
#include <gic.h>
#include <gic_registers.h>
#include <speculation.h>
#include <wcet.h>

#define ROUTE_AT_RESET ((BOARD_GIC_VERSION == 2) ? BIT(0) : 0U)

void vgic_init(struct vcpu *vcpu)
{
	struct config_table table = vcpu->partition->config->interrupts;
	const struct config_interrupt *interrupts = config_records(table);
	struct context_tables *tables = context_tables(&vcpu->context);

	tables->virq_of[BOARD_INTID_VIRTUAL_TIMER] = PART_INTID_VIRTUAL_TIMER;
	tables->virq_of[BOARD_INTID_PHYSICAL_TIMER] = PART_INTID_PHYSICAL_TIMER;
	vcpu->vgic.first.hardware = BIT(PART_INTID_VIRTUAL_TIMER) | BIT(PART_INTID_PHYSICAL_TIMER);
	vcpu->vgic.first.wired_edges = VGIC_SGI_VIRQS | VGIC_KERNEL_VIRQS;
	banks_init(vcpu);
	for (uint64_t index = 0; index < table.count; index++) {
		const struct config_interrupt *each = &interrupts[index];
		struct vgic_bank *bank = vgic_bank(vcpu, banks_number_of(each->virq));
		unsigned bit = vgic_bit(each->virq);

		banks_note(vcpu, each->virq, each->intid);
		tables->virq_of[each->intid] = each->virq;
		bank->intids[bit] = each->intid;
		bank->hardware |= (uint64_t)each->is_device << bit;
		bank->wired_edges |= (uint64_t)each->is_edge << bit;
	}
}

void vgic_shut_down(struct partition *partition)
{
	unsigned count = vcpu_count_of(partition);

	partition->distributor.enabled_groups = 0;
	partition->distributor.is_shut_down = true;
	WCET_LOOP_BY(vcpu_shut_down, vcpus, 0);
	for (unsigned number = 0; number < count; number++) {
		WCET_TURN(vcpu_shut_down);
		partition->vcpus[number]->vgic.stops_alone = false;
	}
}

/* As firmware leaves a GIC for an operating system: all disabled, and in the group that comes as an IRQ. */
static void reset_bank(struct vcpu *vcpu, unsigned number)
{
	struct vgic_bank *bank = vgic_open_bank(vcpu, number);

	/* In line: eight calls would not fit in a step. */
	__builtin_memset(bank, 0, offsetof(struct vgic_bank, hardware));
	bank->settings[VGIC_GROUP1] = (BOARD_GIC_VERSION == 2) ? 0U : UINT64_MAX;
	bank->settings[VGIC_EDGE] = bank->wired_edges;
	bank->settings[VGIC_ROUTED_HERE] = (vcpu_number(vcpu) == 0U) ? UINT64_MAX
					   : (number == 0U)          ? VGIC_PRIVATE_VIRQS
								     : 0U;
	bank->changed = UINT64_MAX;
}

void vgic_reset(struct partition *partition)
{
	uint8_t further = (uint8_t)banks_further(partition->vcpus[0]);

	partition->distributor =
		(struct vgic_distributor){.is_shut_down = further != 0U, .banks_to_reset = further};
	WCET_LOOP_BY(first_bank_reset, vcpus, 0);
	for (unsigned number = 0; number < vcpu_count_of(partition); number++) {
		struct vcpu *vcpu = partition->vcpus[number];

		WCET_TURN(first_bank_reset);
		reset_bank(vcpu, 0);
		vcpu->vgic.awake = false;
		vgic_reset_senders(&vcpu->vgic);
	}
}

bool vgic_reset_further_bank(struct partition *partition)
{
	struct vgic_distributor *distributor = &partition->distributor;

	if ((banks_further(partition->vcpus[0]) == 0U) || (distributor->banks_to_reset == 0U)) {
		return false;
	}
	WCET_LOOP_BY(further_bank_reset, vcpus, 0);
	for (unsigned number = 0; number < vcpu_count_of(partition); number++) {
		WCET_TURN(further_bank_reset);
		reset_bank(partition->vcpus[number], distributor->banks_to_reset);
	}
	distributor->banks_to_reset--;
	distributor->is_shut_down = distributor->banks_to_reset != 0U;
	return true;
}

/* An SPI that is not the partition's has virq 0. */
uint64_t vgic_set_of(const struct vcpu *vcpu, uint64_t intid)
{
	if (intid < GIC_FIRST_SPI) {
		return BIT(intid);
	}
	if (intid >= CONTEXT_INTIDS) {
		return 0;
	}

	unsigned virq = context_tables(&vcpu->context)->virq_of[CONFINED(intid, CONTEXT_INTIDS)];

	return (virq != 0U) ? BIT(vgic_bit(virq)) : 0U;
}

uint64_t vgic_deliverable_in(const struct vcpu *vcpu, const struct vgic_bank *bank)
{
	const uint64_t *settings = bank->settings;
	unsigned groups = vcpu->partition->distributor.enabled_groups;
	uint64_t in_enabled_group = (((groups & GICD_CTLR_ENABLE_GRP1) != 0U) ? settings[VGIC_GROUP1] : 0U) |
				    (((groups & GICD_CTLR_ENABLE_GRP0) != 0U) ? ~settings[VGIC_GROUP1] : 0U);

	return settings[VGIC_ENABLED] & settings[VGIC_ROUTED_HERE] & in_enabled_group;
}

uint64_t vgic_deliverable(const struct vcpu *vcpu)
{
	return vgic_deliverable_in(vcpu, &vcpu->vgic.first);
}

void vgic_clear_state(struct vgic_bank *bank, enum vgic_state state, uint64_t virqs)
{
	bank->states[state] &= ~virqs;
	bank->withdrawn[state] |= virqs;
}

static uint8_t *route_of(const struct vcpu *caller, struct virqs virq)
{
	return &vgic_bank(vcpu_sibling(caller, 0), virq.bank)->routes[lowest_member(virq.set)];
}

uint8_t vgic_read_route(struct vcpu *caller, uint64_t intid)
{
	struct virqs virq = vgic_find(caller, intid);

	return (virq.set != 0U) ? (*route_of(caller, virq) ^ ROUTE_AT_RESET) : 0U;
}

void vgic_write_route(struct vcpu *caller, uint64_t intid, uint8_t written, unsigned target)
{
	struct partition *partition = caller->partition;
	struct virqs virq = vgic_find(caller, intid);
	uintptr_t offset = vgic_bank_offset(caller, virq.bank);
	unsigned count = vcpu_count_of(partition);

	if (virq.set == 0U) {
		return;
	}
	*route_of(caller, virq) = written ^ ROUTE_AT_RESET;
	WCET_LOOP_BY(route_written, vcpus, 0);
	for (unsigned number = 0; number < count; number++) {
		WCET_TURN(route_written);
		vgic_open_twin(partition->vcpus[number], virq.bank, offset)->settings[VGIC_ROUTED_HERE] &=
			~virq.set;
	}
	vgic_open_twin(partition->vcpus[CONFINED(target, count)], virq.bank, offset)
		->settings[VGIC_ROUTED_HERE] |= virq.set;
	routing_ask(caller, (unsigned)CONFINED(intid, CONTEXT_INTIDS));
}

void vgic_enable_groups(struct vcpu *caller, uint64_t control)
{
	struct partition *partition = caller->partition;

	partition->distributor.enabled_groups = control & (GICD_CTLR_ENABLE_GRP0 | GICD_CTLR_ENABLE_GRP1);
	WCET_LOOP_BY(groups_changed, vcpus, 0);
	for (unsigned number = 0; (banks_further(caller) != 0U) && (number < vcpu_count_of(partition));
	     number++) {
		WCET_TURN(groups_changed);
		banks_mark_all(partition->vcpus[number]);
	}
	vgic_notify_all(caller);
}

void vgic_notify(struct vcpu *caller, struct vcpu *target)
{
	if (target == caller) {
		vgic_expect_update(caller);
	} else {
		vcpu_request(caller, target, REQUEST_INTERRUPTS);
	}
}

void vgic_notify_all(struct vcpu *caller)
{
	caller->vgic.to_tell =
		(uint8_t)(LOW_BITS(vcpu_count_of(caller->partition)) & ~BIT(vcpu_number(caller)));
	vgic_expect_update(caller);
}

void vgic_set_level(struct vcpu *caller, uint64_t virqs, bool high)
{
	struct partition *partition = caller->partition;
	uint64_t changed = (partition->distributor.asserted ^ (high ? virqs : 0U)) & virqs;
	unsigned lowered = high ? 0U : vcpu_count_of(partition);

	if (changed == 0U) {
		return;
	}
	partition->distributor.asserted ^= changed;
	WCET_LOOP_BY(level_lowered, vcpus, 0);
	for (unsigned number = 0; number < lowered; number++) {
		struct vgic_bank *bank = &partition->vcpus[number]->vgic.first;

		WCET_TURN(level_lowered);
		vgic_clear_state(bank, VGIC_PENDING, changed & ~bank->latched[VGIC_PENDING]);
	}
	vgic_notify_all(caller);
}
