#include "interrupts/vgic_arrays.h"
#include "arch/registers.h"
#include "interrupts/vgic.h"
#include "object/partition.h"
#include "vcpus/vcpus.h"
#include <gic.h>
#include <gic_registers.h>
#include <wcet.h>

#define WORD sizeof(uint32_t)
#define INTIDS_IN_ICFGR 16
#define PRIORITY_MASK (LOW_BITS(GIC_PRIORITY_BITS) << GIC_PRIORITY_SHIFT)

/* A register's INTIDs. Bit n of a value stands for the nth. */
struct span {
	uint32_t first;
	uint32_t count;
};

/* No register has INTIDs of both frames. */
static bool is_in_frame(struct vgic_frame frame, uint64_t intid)
{
	return (intid < GIC_FIRST_SPI) == (frame.owner != NULL);
}

/* A span's virqs lie in the first bank, and perhaps in one more. Returns 0 after the last. */
static unsigned next_bank(const struct vcpu *caller, struct span span, unsigned bank)
{
	return ((bank == 0U) && (span.first >= GIC_FIRST_SPI)) ? banks_of_block(caller, span.first) : 0U;
}

/* Elsewhere the virqs are in the order of their INTIDs. */
static bool is_scattered(struct span span, unsigned bank)
{
	return (bank == 0U) && (span.first >= GIC_FIRST_SPI);
}

static unsigned scattered_end(const struct vcpu *caller)
{
	return (unsigned)lesser(VGIC_FIRST_SHARED + caller->partition->config->interrupts.count,
				CONFIG_BANK_SIZE);
}

static uint64_t in_order(struct vcpu *caller, struct span span, unsigned bank)
{
	uint64_t present = (bank == 0U) ? UINT64_MAX : vgic_bank(caller, bank)->hardware;

	return present & (LOW_BITS(span.count) << (span.first % CONFIG_BANK_SIZE));
}

MEASURED_PATH static uint32_t bits_from_virqs(struct vcpu *caller, struct span span, unsigned bank,
					      uint64_t virqs)
{
	uint32_t bits = 0;

	if (!is_scattered(span, bank)) {
		return (uint32_t)((virqs & in_order(caller, span, bank)) >> (span.first % CONFIG_BANK_SIZE));
	}
	for (uint64_t virq = scattered_end(caller); virq-- > VGIC_FIRST_SHARED;) {
		uint64_t place = caller->vgic.first.intids[virq] - span.first;

		WCET_TURN(virq_placed);
		if (place < span.count) {
			bits |= (uint32_t)is_member(virqs, virq) << place;
		}
	}
	return bits;
}

/* What a write selects: all the register's virqs, and those whose bit is set. */
struct selection {
	uint64_t all;
	uint64_t set;
};

MEASURED_PATH static struct selection virqs_from_bits(struct vcpu *caller, struct span span, unsigned bank,
						      uint64_t bits)
{
	struct selection virqs = {0};

	if (!is_scattered(span, bank)) {
		virqs.all = in_order(caller, span, bank);
		virqs.set = (bits << (span.first % CONFIG_BANK_SIZE)) & virqs.all;
		return virqs;
	}
	WCET_TURN(shared_or_private);

	uint64_t virq = greater(scattered_end(caller), VGIC_CONSOLE_VIRQ + 1U);

	do {
		virq--;

		uint64_t place = caller->vgic.first.intids[virq] - span.first;

		WCET_TURN(virq_placed);
		virqs.all = (virqs.all << 1) | ((place < span.count) ? 1U : 0U);
		virqs.set = (virqs.set << 1) | FIELD(bits, place % 64U, 1);
	} while (virq > VGIC_FIRST_SHARED);
	virqs.all <<= VGIC_FIRST_SHARED;
	virqs.set = (virqs.set << VGIC_FIRST_SHARED) & virqs.all;
	return virqs;
}

/* GICD_ICFGR has two bits for each INTID, and the upper one says that it is edge-triggered. */
static uint32_t edges_from_pairs(uint32_t pairs)
{
	uint32_t bits = (pairs >> 1) & 0x55555555U;

	bits = (bits | (bits >> 1)) & 0x33333333U;
	bits = (bits | (bits >> 2)) & 0x0f0f0f0fU;
	bits = (bits | (bits >> 4)) & 0x00ff00ffU;
	return bits | (bits >> 8);
}

static uint32_t pairs_from_edges(uint32_t bits)
{
	bits = (bits | (bits << 8)) & 0x00ff00ffU;
	bits = (bits | (bits << 4)) & 0x0f0f0f0fU;
	bits = (bits | (bits << 2)) & 0x33333333U;
	return ((bits | (bits << 1)) & 0x55555555U) << 1;
}

static bool is_priority(uint64_t offset)
{
	return (offset >= GIC_IPRIORITYR) && (offset < GIC_IPRIORITYR_END);
}

static bool is_edge(uint64_t offset)
{
	return (offset >= GIC_ICFGR) && (offset < GIC_ICFGR_END);
}

/* Its count is 0 if the frame has no register of that size there. */
static struct span span_at(struct vgic_frame frame, uint64_t offset, unsigned size)
{
	struct span span = {.first = offset % GIC_BIT_ARRAY_SIZE * 8U};

	if (is_edge(offset)) {
		span = (struct span){.first = (offset - GIC_ICFGR) * 4U, .count = INTIDS_IN_ICFGR};
	} else if ((offset >= GIC_IGROUPR) && (offset < GIC_IPRIORITYR)) {
		span.count = 32;
	}
	if (is_priority(offset) && (size <= WORD)) {
		span = (struct span){.first = offset - GIC_IPRIORITYR, .count = size};
	} else if (size != WORD) {
		span.count = 0;
	}
	if (((offset & (size - 1U)) != 0U) || !is_in_frame(frame, span.first)) {
		span.count = 0;
	}
	return span;
}

/* The vCPUs that have a copy of a frame's virqs are first <= number < last. */
struct holders {
	unsigned first, last;
};

static struct holders holders_of(const struct vcpu *caller, struct vgic_frame frame)
{
	if (frame.owner != NULL) {
		return (struct holders){vcpu_number(frame.owner), vcpu_number(frame.owner) + 1U};
	}
	return (struct holders){0, vcpu_count_of(caller->partition)};
}

#define SET(member) (offsetof(struct vgic_bank, member) / sizeof(uint64_t))

/* A write changes one of a bank's sets, and notes in another which virqs it has touched. */
struct array {
	uint8_t set;
	uint8_t notes;
	enum __attribute__((packed)) {
		ASSIGNS,
		SETS,
		CLEARS,
		SETS_IF_ROUTED_HERE
	} effect;
};

/* In the order of their offsets, with GIC_ICFGR in the place before the first. */
static const struct array arrays[] = {
	{SET(settings[VGIC_EDGE]), SET(changed), ASSIGNS},
	{SET(settings[VGIC_GROUP1]), SET(changed), ASSIGNS},
	{SET(settings[VGIC_ENABLED]), SET(changed), SETS},
	{SET(settings[VGIC_ENABLED]), SET(changed), CLEARS},
	{SET(states[VGIC_PENDING]), SET(latched[VGIC_PENDING]), SETS_IF_ROUTED_HERE},
	{SET(states[VGIC_PENDING]), SET(withdrawn[VGIC_PENDING]), CLEARS},
	{SET(states[VGIC_ACTIVE]), SET(latched[VGIC_ACTIVE]), SETS_IF_ROUTED_HERE},
	{SET(states[VGIC_ACTIVE]), SET(withdrawn[VGIC_ACTIVE]), CLEARS},
};

static struct array array_at(uint64_t offset)
{
	return arrays[is_edge(offset) ? 0U : (offset / GIC_BIT_ARRAY_SIZE % LENGTH(arrays))];
}

static uint64_t *set_at(struct vgic_bank *bank, size_t set)
{
	return (void *)((uint8_t *)bank + (set * sizeof(uint64_t)));
}

static uint32_t read_priorities(const struct vcpu *caller, struct holders holders, uint64_t first,
				unsigned count)
{
	struct vcpu *keeper = vcpu_sibling(caller, holders.first);
	uint32_t value = 0;

	WCET_LOOP(priority_read, WORD);
	for (uint64_t intid = first + count; intid-- > first;) {
		struct virqs virq = vgic_find(caller, intid);

		WCET_TURN(priority_read);
		value <<= 8;
		if (virq.set != 0U) {
			value |= vgic_bank(keeper, virq.bank)->priorities[lowest_member(virq.set)];
		}
	}
	return value;
}

/* The holders' copies of a setting are all alike, and a virq has a state if it has it in any. */
static uint64_t read_set(struct vcpu *caller, struct holders holders, unsigned bank, size_t set)
{
	uintptr_t offset = vgic_bank_offset(caller, bank);
	uint64_t virqs = 0;

	WCET_LOOP_BY(set_read, vcpus, 0);
	for (unsigned number = holders.first; number < holders.last; number++) {
		WCET_TURN(set_read);
		virqs |= *set_at(vgic_twin(vcpu_sibling(caller, number), offset), set);
	}
	return virqs;
}

OUT_OF_LINE uint32_t vgic_read_array(struct vcpu *caller, struct vgic_frame frame, uint64_t offset,
				     unsigned size)
{
	struct holders holders = holders_of(caller, frame);
	struct span span = span_at(frame, offset, size);
	uint32_t bits = 0;
	unsigned bank = 0;

	if (span.count == 0U) {
		return 0;
	}
	if (is_priority(offset)) {
		return read_priorities(caller, holders, span.first, span.count);
	}
	WCET_LOOP(virq_placed, CONFIG_BANK_SIZE - VGIC_FIRST_SHARED); /* only the first bank is scattered */
	WCET_LOOP(bank_read, 2);
	do {
		WCET_TURN(bank_read);
		bits |= bits_from_virqs(caller, span, bank,
					read_set(caller, holders, bank, array_at(offset).set));
		bank = next_bank(caller, span, bank);
	} while (bank != 0U);
	if (is_edge(offset)) {
		return pairs_from_edges(bits);
	}
	/* What is in the list registers of a vCPU other than the caller cannot be seen. */
	if ((offset < GIC_ISPENDR) || ((frame.owner != NULL) && (frame.owner != caller))) {
		return bits;
	}
	bits |= vgic_listed(span.first, (offset < GIC_ISACTIVER) ? GIC_LIST_PENDING : GIC_LIST_ACTIVE);
	return ((offset < GIC_ISACTIVER) && (frame.owner != NULL)) ? vgic_with_timer_levels(caller, bits)
								   : bits;
}

/* To the first holder, from which the others copy what has changed. Returns the virqs that it has written to.
 */
static uint64_t write_priorities(struct vcpu *keeper, struct span span, unsigned number, uint32_t value)
{
	struct vgic_bank *bank = vgic_bank(keeper, number);
	uint64_t virqs = 0;

	WCET_LOOP(priority_written, WORD);
	for (uint64_t intid = span.first; intid < (span.first + span.count); intid++, value >>= 8) {
		WCET_TURN(priority_written);
		if (vgic_bank_of(keeper, intid) != number) {
			continue;
		}
		WCET_TURN(priority_set);

		uint64_t virq = vgic_set_of(keeper, intid);

		if (virq == 0U) {
			continue;
		}
		bank->priorities[lowest_member(virq)] = value & PRIORITY_MASK;
		virqs |= virq;
		for (uint64_t bit = 0; bit < GIC_PRIORITY_BITS; bit++) {
			uint64_t *plane = &bank->settings[VGIC_PRIORITY + bit];

			*plane = (*plane & ~virq) |
				 (virq * FIELD((uint64_t)value >> GIC_PRIORITY_SHIFT, bit, 1));
		}
	}
	return virqs;
}

static void note_changed(struct vcpu *caller, struct holders holders, unsigned number, uint64_t virqs)
{
	struct vcpu *const *vcpus = caller->partition->vcpus;
	uintptr_t offset = vgic_bank_offset(caller, number);

	WCET_LOOP_BY(change_noted, vcpus, 0);
	for (unsigned holder = holders.first; holder < holders.last; holder++) {
		WCET_TURN(change_noted);
		vgic_open_twin(vcpus[holder], number, offset)->changed |= virqs;
	}
}

static void write_sets(struct vcpu *caller, struct holders holders, unsigned number, struct array array,
		       struct selection virqs)
{
	struct vcpu *const *vcpus = caller->partition->vcpus;
	uintptr_t offset = vgic_bank_offset(caller, number);
	uint64_t touched = (array.effect == ASSIGNS) ? virqs.all : virqs.set;
	uint64_t values = (array.effect == CLEARS) ? 0U : virqs.set;
	uint64_t wherever = (array.effect == SETS_IF_ROUTED_HERE) ? 0U : UINT64_MAX;
	uint64_t holder = holders.first;

	WCET_LOOP_BY(set_written, vcpus, 0);
	do {
		struct vgic_bank *bank = vgic_open_twin(vcpus[holder], number, offset);
		uint64_t own = touched & (bank->settings[VGIC_ROUTED_HERE] | wherever);

		WCET_TURN(set_written);
		*set_at(bank, array.set) ^= (*set_at(bank, array.set) ^ values) & own;
		*set_at(bank, array.notes) |= own;
		holder++;
	} while (holder < holders.last);
}

void vgic_write_array(struct vcpu *caller, struct vgic_frame frame, uint64_t offset, unsigned size,
		      uint32_t value)
{
	struct holders holders = holders_of(caller, frame);
	struct span span = span_at(frame, offset, size);
	uint64_t written = 0;
	unsigned bank = 0;

	/* The triggers of SGIs and PPIs are fixed. */
	if ((span.count == 0U) || (is_edge(offset) && (frame.owner != NULL))) {
		return;
	}
	WCET_LOOP(shared_or_private, 1);
	WCET_LOOP(priority_set, WORD);                                /* each lies in one bank */
	WCET_LOOP(virq_placed, CONFIG_BANK_SIZE - VGIC_FIRST_SHARED); /* only the first bank is scattered */
	WCET_LOOP(bank_written, 2);
	do {
		WCET_TURN(bank_written);
		if (is_priority(offset)) {
			uint64_t virqs =
				write_priorities(vcpu_sibling(caller, holders.first), span, bank, value);

			note_changed(caller, holders, bank, virqs);
			written |= virqs;
		} else {
			struct selection virqs = virqs_from_bits(
				caller, span, bank, is_edge(offset) ? edges_from_pairs(value) : value);

			write_sets(caller, holders, bank, array_at(offset), virqs);
			written |= virqs.all;
		}
		bank = next_bank(caller, span, bank);
	} while (bank != 0U);
	if (frame.owner != NULL) {
		WCET_TURN(shared_or_private);
		vgic_notify(caller, frame.owner);
	} else if (written != 0U) {
		vgic_notify_all(caller);
	}
}
