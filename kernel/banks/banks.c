#include "banks/banks.h"
#include "object/partition.h"

void banks_init(struct vcpu *vcpu)
{
	size_t further = vcpu->partition->config->further_banks;

	vcpu->banks.further = (uint32_t)further;
	vcpu->banks.room =
		(uint8_t *)&context_tables(&vcpu->context)->direct_entry[CONFIG_BANK_SIZE * (further + 1U)];
}

void banks_note(struct vcpu *vcpu, unsigned virq, unsigned intid)
{
	if (banks_number_of(virq) != 0U) {
		vcpu->banks.of_block[intid / CONFIG_BANK_SIZE] = (uint8_t)banks_number_of(virq);
	}
}

unsigned banks_take_marked(struct vcpu *vcpu)
{
	struct banks *banks = &vcpu->banks;
	uint32_t marked = (banks->marked | banks->marked_by_own_core) & ~(uint32_t)BIT(0);

	banks->marked_by_own_core = 0;
	banks->marked = marked & (marked - 1U);
	return (marked != 0U) ? lowest_member(marked) : 0U;
}

static uint32_t with_bit(uint32_t set, unsigned number, bool value)
{
	return (set & ~(uint32_t)BIT(number)) | ((value ? 1U : 0U) << number);
}

void banks_rank(struct vcpu *vcpu, unsigned ranking, unsigned number, bool has_any, unsigned priority)
{
	struct bank_ranking *sets = &vcpu->banks.rankings[ranking];

	sets->members = with_bit(sets->members, number, has_any);
#pragma GCC unroll 5
	for (unsigned bit = 0; bit < GIC_PRIORITY_BITS; bit++) {
		sets->priority[bit] =
			with_bit(sets->priority[bit], number, is_member(priority, GIC_PRIORITY_SHIFT + bit));
	}
}

unsigned banks_most_urgent(const struct vcpu *vcpu, unsigned ranking)
{
	const struct bank_ranking *sets = &vcpu->banks.rankings[ranking];
	uint32_t best = sets->members;

	if (!banks_have_any(vcpu, ranking)) {
		return 0;
	}
#pragma GCC unroll 5
	for (unsigned bit = GIC_PRIORITY_BITS; bit-- > 0U;) {
		uint32_t better = best & ~sets->priority[bit];

		best = (better != 0U) ? better : best;
	}
	return lowest_member(best);
}
