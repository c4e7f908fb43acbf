/*
 * More virqs than one word has bits. They lie in banks of CONFIG_BANK_SIZE, and a virq's number is that many
 * times its bank's, plus its bit.
 *
 * The first bank has a vCPU's SGIs and PPIs, and the first of its partition's SPIs. Each further one has the
 * rest of those in one aligned block of INTIDs, at the bits that they have there. So a register of the
 * distributor shows at most two banks, and nothing has to look at them all: this keeps track of which have
 * changed, and of which holds the most urgent virq.
 */
#ifndef BANKS_BANKS_H
#define BANKS_BANKS_H

#include "object/vcpu.h"
#include <profile.h>

#if !PROFILE_HAS_BANKS
#include "banks/absent.h"
#include <wcet.h>
#else

void banks_init(struct vcpu *vcpu);
/* For each SPI, at boot. */
void banks_note(struct vcpu *vcpu, unsigned virq, unsigned intid);

static inline unsigned banks_further(const struct vcpu *vcpu)
{
	uint32_t further = vcpu->banks.further;

	WCET_ZERO_UNLESS(further, further_banks);
	return further;
}

static inline unsigned banks_number_of(unsigned virq)
{
	return virq / CONFIG_BANK_SIZE;
}

/* Where a further bank keeps its sets. NULL for the first. */
IN_LINE static void *banks_room(const struct vcpu *vcpu, unsigned number)
{
	return (number == 0U) ? NULL : (vcpu->banks.room + ((size_t)(number - 1U) * BANK_ROOM));
}

/* The further bank for an INTID's block, or else 0. */
static inline unsigned banks_of_block(const struct vcpu *vcpu, uint64_t intid)
{
	return vcpu->banks.of_block[intid / CONFIG_BANK_SIZE % BANK_BLOCKS];
}

/* ---- Banks whose sets have changed ---- */

/* With the partition's lock held. */
static inline void banks_mark(struct vcpu *vcpu, unsigned number)
{
	vcpu->banks.marked |= (uint32_t)BIT(number);
}

static inline void banks_mark_all(struct vcpu *vcpu)
{
	vcpu->banks.marked = (uint32_t)LOW_BITS(vcpu->banks.further + 1U);
}

/* On the vCPU's own core, with no lock. */
static inline void banks_mark_own(struct vcpu *vcpu, unsigned number)
{
	vcpu->banks.marked_by_own_core |= (uint32_t)BIT(number);
}

/* On the vCPU's own core, with the lock. Takes a further one off the list, or else the first. */
unsigned banks_take_marked(struct vcpu *vcpu);

/* ---- Work that rests on all the banks, and takes several steps ---- */

/* With banks in the kernel, each list register takes so long that a step cannot fill them all. */
static inline bool banks_may_pause(void)
{
	return true;
}

/* With the lock, and no bank left to look at. The place is not 0. */
static inline void banks_pause(struct vcpu *vcpu, unsigned place)
{
	vcpu->banks.marked = 0;
	vcpu->banks.marked_by_own_core = 0;
	vcpu->banks.paused_at = (uint8_t)place;
}

static inline void banks_forget_pause(struct vcpu *vcpu)
{
	vcpu->banks.paused_at = 0;
}

/* Ends any pause. Returns the place from which the work may go on, or 0 if a bank has changed. */
static inline unsigned banks_resume(struct vcpu *vcpu)
{
	unsigned place = vcpu->banks.paused_at;

	if (LIKELY(place == 0U)) {
		return 0;
	}
	banks_forget_pause(vcpu);
	return ((vcpu->banks.marked | vcpu->banks.marked_by_own_core) == 0U) ? place : 0U;
}

/* ---- Rankings of the banks, each by its most urgent virq of some kind ---- */

void banks_rank(struct vcpu *vcpu, unsigned ranking, unsigned number, bool has_any, unsigned priority);
/* 0 if none has any. */
unsigned banks_most_urgent(const struct vcpu *vcpu, unsigned ranking);

/* Of the further ones. */
static inline bool banks_have_any(const struct vcpu *vcpu, unsigned ranking)
{
	return vcpu->banks.rankings[ranking].members > BIT(0);
}

#endif

#endif
